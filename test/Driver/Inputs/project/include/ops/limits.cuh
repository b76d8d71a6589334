constexpr int Step = 1;
