// No device code at all.
int sumScaled(int Count);

int main(void) { return sumScaled(100) != 3 * 4950; }
