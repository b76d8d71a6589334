//===- LoneTeam.cuh - A kernel's text, run in the loop's own order --------===//
//
// Where a kernel keeps its loops as the user nested them, its text also serves
// the in-order path. One thread takes each iteration in turn, and a batched
// access is a reference to the element itself, so arrays may overlap in any
// way.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_LONETEAM_CUH
#define CULOOM_RUNTIME_DEVICE_LONETEAM_CUH

#include "../Range.cuh"

namespace culoom {

namespace detail {

struct LoneTeam {
  static CULOOM_DEVICE bool leader() { return true; }
  static CULOOM_DEVICE void sync() {}

  template <class Loops, class Reducer, class Action>
  static CULOOM_DEVICE void outputs(const Loops &All, Reducer Totals,
                                    Action Body) {
    loop(All, Totals, Body);
  }

  template <class Loops, class Reducer, class Action, class... Sources>
  static CULOOM_DEVICE void loop(const Loops &All, Reducer, Action Body,
                                 Sources... Accesses) {
    visit(All, [&](auto... Counters) {
      Body(Counters..., *Accesses.Locate(Counters...)...);
    });
  }

private:
  template <class Action> static CULOOM_DEVICE void visit(Point, Action Body) {
    Body();
  }
  template <class Counter, class Action>
  static CULOOM_DEVICE void visit(const Range<Counter> &Loop, Action Body) {
#pragma unroll 1
    for (typename Range<Counter>::Index Trip = 0; Trip < Loop.Trips; ++Trip)
      Body(Loop.at(Trip));
  }
  template <class Outer, class Counter, class Action>
  static CULOOM_DEVICE void visit(const Nest<Outer, Counter> &All,
                                  Action Body) {
    visit(All.Lead, [&](auto... Lead) {
      visit(All.Last, [&](Counter Last) { Body(Lead..., Last); });
    });
  }
};

} // namespace detail

template <class Loop, class Name>
CULOOM_DEVICE void runAlone(Loop &Work, Name Which) {
  detail::LoneTeam Alone;
  Work.runTeam(Alone, Which);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_DEVICE_LONETEAM_CUH
