#include <cmath>
#include <fstream>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "kernel/check/folding.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/signature.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

struct Formula {
  std::string text;
  std::int64_t value;
};

Formula random_formula(std::mt19937& random, int depth) {
  if (depth == 0) {
    const auto number = static_cast<std::int64_t>(random() % 19) - 9;
    return number == 7 ? Formula{"seven", 7} : Formula{std::to_string(number), number};
  }
  const Formula a = random_formula(random, depth - 1);
  const Formula b = random_formula(random, depth - 1);
  const auto spelled = [&](const char* form) { return fmt::format(fmt::runtime(form), a.text, b.text); };
  switch (random() % (b.value == 0 ? 4 : 6)) {
    case 0: return {spelled("({} + {} * 2)"), a.value + b.value * 2};
    case 1: return {spelled("({}- {} -1)"), a.value - b.value - 1};
    case 2: return {spelled("max({}, {})"), std::max(a.value, b.value)};
    case 3: return {spelled("({} <= {} && 1)"), a.value <= b.value ? 1 : 0};
    case 4: return {spelled("({}/{})"), a.value / b.value};
    default: return {spelled("({} % {})"), a.value % b.value};
  }
}

std::string mutated(std::string text, std::mt19937& random) {
  for (auto edits = random() % 4 + 1; edits > 0; --edits) {
    const std::size_t at = random() % text.size();
    text.replace(at, random() % 3, text.substr(random() % text.size(), random() % 3 + 1));
    text[at] = random() % 8 == 0 ? static_cast<char>(random()) : text[at];
  }
  return text;
}

// Whether the work was done. Any other exception fails the test.
template <class Work>
bool unless_refused(const Work& work) {
  try {
    work();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

TEST_CASE("arithmetic is that of C") {
  std::mt19937 random{1};
  for (int trial = 0; trial < 300; ++trial) {
    const Formula formula = random_formula(random, 3);
    INFO(formula.text);
    REQUIRE(Expression{formula.text}.evaluate({{"seven", {7}}}).value == formula.value);
  }
  CHECK(Expression{"1.0f / 4 + 25e-2"}.evaluate({}).value == 0.5);
  CHECK(Expression{"sqrt(1 << 21) + 0x10"}.count({}) == 1448 + 16);
}

TEST_CASE("arithmetic beyond its limits is refused") {
  const auto [text, cause] =
      GENERATE(table<std::string, const char*>({{"1 / 0", "by zero"},
                                                {"1 << 64", "too large"},
                                                {"sqrt(-1)", "no value"},
                                                {"1 - 1", "from 1 to"},
                                                {"2 3", "from '3' on"},
                                                {std::string(9999, '('), "at most 500"}}));
  CHECK_THROWS_WITH(Expression{text}.count({}), mentions(cause));
}

TEST_CASE("every number of a type comes back from its bytes") {
  for (std::uint32_t bits = 0; bits < 0x10000; bits += 7)
    for (const ElementType type : {ElementType::float16, ElementType::int16, ElementType::uint16}) {
      const std::string bytes{static_cast<char>(bits), static_cast<char>(bits >> 8)};
      if (const long double value = number_in(bytes, type); std::isfinite(value))
        REQUIRE(bytes_of({value}, type) == bytes);
    }
  CHECK(bytes_of({1}, ElementType::float16) == std::string{'\0', '\x3C'});
  CHECK_THROWS_WITH(bytes_of({128}, ElementType::int8), mentions("does not fit"));
}

TEST_CASE("a damaged descriptor is refused, or else can be planned") {
  const std::string whole =
      "kernel = f\narguments = y:inout, x:in, z:in, n:value, p:out, scratch\nlaunch = each\nrange = 64 x N\n"
      "fold = sum\ncaptured = 8x1 of 8x8\nrequire = B > 2\nbytes = estimated 4 * elements\n[z]\nsame = "
      "x\n[n]\n"
      "value = elements / N\n[p]\nlength = 2 * groups\n[define]\nN = 8, 4\nB = group_size_x\n";
  std::mt19937 random{2};
  int planned = 0;
  for (int trial = 0; trial < 1500; ++trial)
    planned += unless_refused([&] {
      const Descriptor read = read_descriptor({"my.ini", mutated(whole, random)});
      const Kernel kernel = specify(described_source({"my.cl", ""}, read),
                                    {{ElementType::float32}, {{"f", read.arguments.size()}}, "N=8"});
      const std::string text = descriptor_text(read);
      REQUIRE(descriptor_text(read_descriptor({"again.ini", text})) == text);
      check_point(kernel, trusted_point(kernel, ElementType::float32, MiB, Elements{1}));
    });
  CHECK((planned > 10 && planned < 750));
}

TEST_CASE("a damaged .npy file is refused, or else its data lies within it") {
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }\n";
  const std::string whole = std::string{"\x93NUMPY\x01\x00", 8} +
                            bytes_of({1.0L * header.size()}, ElementType::uint16) + header +
                            std::string(24, 'x');
  const auto path =
      std::filesystem::temp_directory_path() / fmt::format("clsweep-{}.npy", std::random_device{}());
  std::mt19937 random{3};
  for (int trial = 0; trial < 1000; ++trial) {
    const std::string content = trial == 0 ? whole : mutated(whole, random);
    std::ofstream{path, std::ios::binary} << content;
    const bool is_read = unless_refused([&] {
      const DataFile file = open_data_file(path);
      REQUIRE(file.read({}, MiB) == content.substr(file.start.value));
      REQUIRE(file.size.value % size_of(file.type.value()).value == 0);
    });
    REQUIRE((is_read || trial > 0));
  }
  std::filesystem::remove(path);
}

TEST_CASE("sums agree in any order, but not with a hundredth lost") {
  const bool of_either_sign = GENERATE(false, true);
  std::mt19937 random{4};
  std::vector<float> terms(1 << 18);
  for (float& term : terms)
    term = std::uniform_real_distribution<float>{of_either_sign ? -1.0F : 0.0F, 1}(random);
  const auto folded = [&](std::size_t chain, std::size_t count) {
    std::string bytes;
    for (std::size_t first = 0; first < count; first += chain)
      bytes += bytes_of(
          {std::accumulate(terms.data() + first, terms.data() + std::min(first + chain, count), 0.0F)},
          ElementType::float32);
    return fold_partials(bytes, ElementType::float32);
  };
  const auto agree = [&](std::size_t chain, std::size_t count) {
    return folds_agree(folded(chain, count), folded(64, terms.size()), Fold::sum, ElementType::float32,
                       Share{1e-6}, static_cast<double>(chain + 64));
  };
  for (const std::size_t chain : {std::size_t{7}, std::size_t{4096}, terms.size()})
    CHECK(agree(chain, terms.size()));
  CHECK_FALSE(agree(4096, terms.size() / 100 * 99));
}

}  // namespace clsweep
