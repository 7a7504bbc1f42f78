#include "studies/offload/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace clsweep::offload {

std::uint64_t pitch_of(Workload workload, Shape shape) {
  const std::uint64_t lanes = elements_in(vector_size, element_type(workload)).value;
  return divide_up(shape.columns, lanes) * lanes;
}

std::vector<ArraySpec> arrays_of(Workload workload, Shape shape) {
  const Bytes element = size_of(element_type(workload));
  const Bytes row = element * pitch_of(workload, shape);
  const Bytes whole = row * shape.rows;
  switch (workload) {
    case Workload::add: return {{Role::output, whole}, {Role::input, whole}, {Role::input, whole}};
    case Workload::expsin: return {{Role::output, whole}, {Role::input, whole}};
    case Workload::rank1:
      return {{Role::updated, whole}, {Role::input, element * shape.rows}, {Role::input, row}};
    case Workload::jacobi: return {{Role::updated, whole}, {Role::scratch, whole}};
  }
  return {};
}

Shape scaled(Workload workload, Shape shape, double factor) {
  const auto side = [&](double length) {
    return std::max(shortest_side(workload), static_cast<std::uint64_t>(std::llround(length)));
  };
  const double elements = shape.elements().real() * factor;
  if (!is_matrix(workload))
    return {1, side(elements)};
  // Once the short side can shrink no further, the long one takes all of the change.
  const std::uint64_t shorter =
      side(static_cast<double>(std::min(shape.rows, shape.columns)) * std::sqrt(factor));
  const std::uint64_t longer =
      shape.rows == shape.columns ? shorter : side(elements / static_cast<double>(shorter));
  return shape.rows < shape.columns ? Shape{shorter, longer} : Shape{longer, shorter};
}

std::string size_text(Workload workload, Shape shape) {
  return fmt::format("{}{} {}{}", is_matrix(workload) ? with_commas(shape.rows) + " x " : "",
                     with_commas(shape.columns), name(element_type(workload)),
                     shape.elements().value == 1 ? "" : "s");
}

std::string calls_text(Repeats repeats) {
  return with_commas(repeats.value) + (repeats.value == 1 ? " call" : " calls");
}

std::string job_text(const Job& job) {
  return fmt::format("{} of {}, {}", name(job.workload), size_text(job.workload, job.shape),
                     calls_text(job.repeats));
}

}  // namespace clsweep::offload
