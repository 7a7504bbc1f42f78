// An addition and an inner product with ViennaCL, on the first OpenCL device. The argument is the vectors'
// length.
//   g++ -O2 -DVIENNACL_WITH_OPENCL viennacl.cpp -lOpenCL -o viennacl

#include <cstdio>
#include <string>
#include <vector>

#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/vector.hpp>

int main(int argc, char** argv) {
  const std::size_t length = argc > 1 ? std::stoul(argv[1]) : 1 << 26;
  std::vector<float> host(length);
  for (std::size_t i = 0; i < length; ++i)
    host[i] = static_cast<float>(i % 1000) / 1000;
  viennacl::vector<float> x(length), y(length), z(length);
  viennacl::fast_copy(host, y);
  viennacl::fast_copy(host, z);

  float product = 0;
  for (int step = 0; step < 20; ++step) {
    x = y + z;
    product = viennacl::linalg::inner_prod(x, y);
  }
  std::printf("%g\n", static_cast<double>(product));
}
