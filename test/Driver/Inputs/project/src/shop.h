int raised(int *prices, int size);
void report(const char *what, int value);
