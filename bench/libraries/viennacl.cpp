// Calls a range of ViennaCL's dense and sparse kernels once each, for bench/observed-libraries.
#include <map>
#include <vector>

#define VIENNACL_WITH_OPENCL
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/ell_matrix.hpp>
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/maxmin.hpp>
#include <viennacl/linalg/norm_2.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>

int main() {
  constexpr unsigned n = 256;
  std::vector<float> values(n);
  std::vector<std::map<unsigned, float>> entries(n);
  for (unsigned i = 0; i < n; ++i) {
    values[i] = static_cast<float>(i % 17) / 16 + 1;
    entries[i] = {{i, 2}, {i * 7 % n, 1}, {(i + 1) % n, -1}};
  }
  viennacl::vector<float> x(n);
  viennacl::copy(values, x);
  viennacl::vector<float> y = 2.0F * x;
  viennacl::vector<float> z = x + y;
  z = viennacl::linalg::element_prod(x, z);
  viennacl::swap(y, z);
  const float sums =
      viennacl::linalg::inner_prod(x, y) + viennacl::linalg::norm_2(x) + viennacl::linalg::max(y);
  viennacl::matrix<float> dense = viennacl::linalg::outer_prod(x, y);
  z = viennacl::linalg::prod(dense, x);
  y = viennacl::linalg::prod(trans(dense), x);
  viennacl::compressed_matrix<float> rows;
  viennacl::ell_matrix<float> padded;
  viennacl::copy(entries, rows);
  viennacl::copy(entries, padded);
  z = viennacl::linalg::prod(rows, x);
  y = viennacl::linalg::prod(padded, x);
  viennacl::backend::finish();
  return sums > 0 ? 0 : 1;
}
