// Style: a scientist's kernel, launched from Python, with no host code and rows before columns.

struct Affine2D {
    float a, b, tx;
    float c, d, ty;
};

struct Field {
    const float* values;
    int nrows;
    int ncols;

    __device__ float operator()(int i, int j) const {
        i = max(0, min(i, nrows - 1));
        j = max(0, min(j, ncols - 1));
        return values[(long long)i * ncols + j];
    }
};

__device__ float interp2(const Field& f, float y, float x) {
    y = fmaxf(-1.0f, fminf(y, (float)f.nrows));
    x = fmaxf(-1.0f, fminf(x, (float)f.ncols));
    const int i = (int)floorf(y);
    const int j = (int)floorf(x);
    const float s = y - i;
    const float t = x - j;

    float sum = (1 - s) * (1 - t) * f(i, j);
    sum += (1 - s) * t * f(i, j + 1);
    sum += s * (1 - t) * f(i + 1, j);
    sum += s * t * f(i + 1, j + 1);
    return sum;
}

extern "C" __global__ void resample(const float* image, int rows, int cols, float* result,
                                    int out_rows, int out_cols, Affine2D out_to_in) {
    const int row = threadIdx.y + blockIdx.y * blockDim.y;
    const int col = threadIdx.x + blockIdx.x * blockDim.x;
    if (row >= out_rows || col >= out_cols)
        return;

    const float x = out_to_in.a * col + out_to_in.b * row + out_to_in.tx;
    const float y = out_to_in.c * col + out_to_in.d * row + out_to_in.ty;
    const Field f{image, rows, cols};
    result[(long long)row * out_cols + col] = interp2(f, y, x);
}
