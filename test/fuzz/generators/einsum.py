"""Declarations under einsum, beside the loops that they stand for."""

from .dice import Dice

HEAD = """\
#include "test.h"
#include <cuda/std/mdspan>
using namespace cuda::std;
using U = unsigned;
template <class T, int Rank, class Layout> using View = mdspan<T, dextents<int, Rank>, Layout>;
inline U least(U best, U x, U y) { return x + y < best ? x + y : best; }
inline U horner(U sum, U x, U y) { return sum * 3 + (x ^ y); }
template <class T, int Rank, class Layout> struct Operand {
  Operand(array<int, Rank> sizes, unsigned seed) {
    if constexpr (is_same_v<Layout, layout_stride>) {
      // Padded, with the first index fastest or slowest.
      array<int, Rank> strides;
      for (int at = 0, stride = 1 + seed % 2; at < Rank; ++at) {
        const int axis = seed / 2 % 2 ? at : Rank - 1 - at;
        strides[axis] = stride;
        stride *= sizes[axis] + 1;
      }
      layout = {dextents<int, Rank>(sizes), strides};
    } else {
      layout = dextents<int, Rank>(sizes);
    }
    values = randoms<T>(layout.required_span_size(), 0, 99, seed);
  }
  View<T, Rank, Layout> view() { return {values.data(), layout}; }
  typename Layout::template mapping<dextents<int, Rank>> layout;
  std::vector<T> values;
};
"""


def sizes_for(dice: Dice, letters: list[str]) -> list[dict[str, int]]:
    """Small sizes, an empty range, and sizes that get tiles."""
    small = {letter: dice.randint(1, 5) for letter in letters}
    large = dict(small)
    for letter in dice.sample(letters, min(len(letters), 3)):
        large[letter] = dice.pick(13, 24, 33) if len(letters) > 2 else dice.pick(33, 64, 131)
    return [small, {**small, dice.choice(letters): 0}, large]


def generate(dice: Dice, name: str) -> str:
    alphabet = "ijkl"[: dice.pick(1, 2, 3, 3, 3, 4)]
    inputs = []
    for _ in range(dice.pick(1, 2, 2, 2, 3)):
        rank = dice.randint(1, min(len(alphabet), 3))
        inputs.append("".join(dice.sample(alphabet * dice.pick(1, 1, 1, 2), rank)))
    letters = sorted(set("".join(inputs)))
    output = "".join(dice.sample(letters, dice.randint(0, min(len(letters), 3))))

    parameters, setup = [], []
    for number, indices in enumerate([*inputs, *[output] * bool(output)]):
        is_input = number < len(inputs)
        element = dice.pick("U", "U", "unsigned char") if is_input else "U"
        shape = f"{len(indices)}, layout_{dice.pick('right', 'right', 'left', 'stride')}"
        parameters.append(f"View<{'const ' * is_input}{element}, {shape}> p{number}")
        setup.append(
            f"Operand<{element}, {shape}> p{number}"
            f"({{{', '.join(indices)}}}, {dice.randrange(99)});"
        )
    result = f"p{len(inputs)}"
    arguments = ", ".join(f"p{number}.view()" for number in range(len(setup)))
    if output:
        target, call = f"{result}({', '.join(output)})", f"{arguments}); print(me, {result}.values)"
    else:
        parameters.append(f"U &{result}")
        setup.append(f"U {result} = 9;")
        target, call = result, f"{arguments}, {result}); print(me, &{result}, 1)"

    terms = [f"p{number}({', '.join(indices)})" for number, indices in enumerate(inputs)]
    start, clauses, update = "0", "", f"sum + {' * '.join(terms)}"
    if len(inputs) == 2 and dice.chance(0.3):
        start, combine = dice.pick(("500", "least"), ("1", "horner"))
        clauses, update = f"init({start}) combine({combine})", f"{combine}(sum, {', '.join(terms)})"

    def loops(indices: str) -> str:
        places = {
            letter: f"p{number}.extent({axis})"
            for number, own in enumerate(inputs) for axis, letter in enumerate(own)
        }
        return "".join(f"for (int {i} = 0; {i} < {places[i]}; ++{i}) " for i in indices)

    summed = "".join(dict.fromkeys(i for i in "".join(inputs) if i not in output))
    signature = f"void {name}_body({', '.join(parameters)})"
    runs = "".join(
        f"{{ const int {', '.join(f'{i} = {size}' for i, size in sizes.items())}; "
        f"{' '.join(setup)} {name}_body({call}; }}\n"
        for sizes in sizes_for(dice, letters)
    )
    return (
        f"#ifdef ORIGINAL\n{signature} {{ {loops(output)}{{ U sum = {start}; "
        f"{loops(summed)}{{ sum = {update}; }} {target} = sum; }} }}\n#else\n"
        f'#pragma culoom einsum("{",".join(inputs)}->{output}") {clauses}\n{signature};\n#endif\n'
        f'void {name}() {{ const char *me = "{name}";\n{runs}}}\n'
    )
