// Style: robotics code, with doubles, uchar3 pixels, a matrix class and exceptions.
#include <cuda_runtime.h>

#include <stdexcept>

namespace bev {

struct Mat3 {
    double m[3][3];

    Mat3 inverse() const {
        Mat3 adj;
        for (int r = 0; r < 3; ++r) {
            for (int c = 0; c < 3; ++c) {
                const int r1 = (r + 1) % 3, r2 = (r + 2) % 3;
                const int c1 = (c + 1) % 3, c2 = (c + 2) % 3;
                adj.m[c][r] = m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
            }
        }
        const double det = m[0][0] * adj.m[0][0] + m[0][1] * adj.m[1][0] + m[0][2] * adj.m[2][0];
        if (det == 0.0)
            throw std::invalid_argument("singular homography");
        for (auto& row : adj.m)
            for (double& value : row)
                value /= det;
        return adj;
    }
};

__global__ void projectKernel(const uchar3* src, uchar3* dst, Mat3 H, unsigned src_cols,
                              unsigned src_rows, unsigned dst_cols, unsigned dst_rows) {
    const unsigned u = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned v = blockIdx.y * blockDim.y + threadIdx.y;
    if (u >= dst_cols || v >= dst_rows)
        return;

    const double w = H.m[2][0] * u + H.m[2][1] * v + H.m[2][2];
    const double x = (H.m[0][0] * u + H.m[0][1] * v + H.m[0][2]) / w;
    const double y = (H.m[1][0] * u + H.m[1][1] * v + H.m[1][2]) / w;
    if (!(x > -1.0 && y > -1.0 && x < src_cols && y < src_rows)) {
        dst[v * dst_cols + u] = make_uchar3(0, 0, 0);
        return;
    }

    const int x0 = static_cast<int>(floor(x));
    const int y0 = static_cast<int>(floor(y));
    double3 sum = make_double3(0.0, 0.0, 0.0);
    for (int yi = y0; yi <= y0 + 1; ++yi) {
        for (int xi = x0; xi <= x0 + 1; ++xi) {
            if (static_cast<unsigned>(xi) >= src_cols || static_cast<unsigned>(yi) >= src_rows)
                continue;
            const double k = (1.0 - fabs(x - xi)) * (1.0 - fabs(y - yi));
            const uchar3 p = src[yi * src_cols + xi];
            sum.x += k * p.x;
            sum.y += k * p.y;
            sum.z += k * p.z;
        }
    }
    dst[v * dst_cols + u] = make_uchar3(lrint(sum.x), lrint(sum.y), lrint(sum.z));
}

void warpPerspective(const uchar3* src, uchar3* dst, const double src_to_dst[9], unsigned src_cols,
                     unsigned src_rows, unsigned dst_cols, unsigned dst_rows,
                     cudaStream_t stream = nullptr) {
    Mat3 H;
    for (int i = 0; i < 9; ++i)
        H.m[i / 3][i % 3] = src_to_dst[i];

    const dim3 block(16, 8);
    const dim3 grid((dst_cols + block.x - 1) / block.x, (dst_rows + block.y - 1) / block.y);
    projectKernel<<<grid, block, 0, stream>>>(src, dst, H.inverse(), src_cols, src_rows, dst_cols,
                                              dst_rows);
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(error));
}

} // namespace bev
