/* Stands for a second file of the reader's. */
float twice(float x) {
    return 2 * x;
}
