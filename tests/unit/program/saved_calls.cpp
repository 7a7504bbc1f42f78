#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include <CL/cl.h>

#include "base/files.hpp"
#include "base/lists.hpp"
#include "studies/program/call_descriptor.hpp"
#include "studies/program/kernel_files.hpp"
#include "support/catch.hpp"

namespace clsweep::capture {
namespace {

namespace fs = std::filesystem;

// A reduction in 4 groups of 16, which is given its input twice.
struct SavedReduction {
  TemporaryFolder spool;
  TemporaryFolder output;
  SavedCall call{.folder = spool.path,
                 .entry = "total",
                 .arguments = {SavedBuffer{Bytes{256}, 0}, SavedBuffer{Bytes{16}, 1},
                               SavedLocalMemory{Bytes{128}}, SavedValue{{"\x40\0\0\0", 4}},
                               SavedValue{{"\x01\0\xc0\x7f", 4}}, SavedBuffer{Bytes{256}, 0}}};
  Signature signature{"total",
                      6,
                      {{"terms", Space::global, "float*", DataType{ElementType::float32}, true},
                       {"sums", Space::global, "float*", DataType{ElementType::float32}},
                       {"tile", Space::local, "float*", DataType{ElementType::float32}},
                       {"n", Space::private_, "int", DataType{ElementType::int32}},
                       {"no_number", Space::private_, "float", DataType{ElementType::float32}},
                       {"again", Space::global, "float*", DataType{ElementType::float32}, true}}};

  SavedReduction() {
    replace_file(call.before(0), std::string(256, '\1'));
    replace_file(call.before(1), std::string(16, '\2'));
    replace_file(call.after(1), std::string(16, '\3'));
  }

  [[nodiscard]] DescribedSource described(const LaunchRules& rules) const {
    DescribedSource own;
    own.entry = call.entry;
    own.captured = CapturedLaunch{{4, 1, 1}, {{16, 1, 1}}};
    own.bytes_are_estimated = true;
    own.arguments = arguments_of(call, signature, GroupSize{16});
    own.arguments[1].type = DataType{ElementType::float32};
    return under_rules(own, rules);
  }

  // As a later command finds it.
  [[nodiscard]] Descriptor saved(const LaunchRules& rules) const {
    write_kernel_files(output.path / "total", described(rules));
    const fs::path file = output.path / "total.ini";
    return read_descriptor({file.string(), read_file(file, MiB)});
  }
};

}  // namespace

TEST_CASE_METHOD(SavedReduction, "a saved call's descriptor has each argument as the program gave it") {
  const Descriptor read = saved({});
  CHECK(read.is_from_a_program());
  REQUIRE(read.arguments.size() == 6);
  CHECK(vector_of(read.arguments, &Argument::role) ==
        std::vector{Role::in, Role::inout, Role::scratch, Role::value, Role::value, Role::in});
  CHECK(read.arguments[1].file.value().read({}, Bytes{16}) == std::string(16, '\2'));
  CHECK(read.arguments[1].expected_file.value().read({}, Bytes{16}) == std::string(16, '\3'));
  CHECK(bytes_of(read.arguments[3].value.at(0).evaluate({}), ElementType::int32) ==
        std::get<SavedValue>(call.arguments[3]).bytes);
  CHECK(read.arguments[4].raw_value == std::get<SavedValue>(call.arguments[4]).bytes);
  CHECK(read.owner_of(5) == 0);
  CHECK_THAT(descriptor_text(read), mentions("max(32, 2 * group_size)"));
}

TEST_CASE_METHOD(SavedReduction, "the rules of a launch are in the descriptor that is read back") {
  const auto text_under = [&](const LaunchRules& rules) {
    const Descriptor read = saved(rules);
    CHECK(read.form == (rules.constraint == LaunchConstraint::any ? LaunchForm::any : LaunchForm::each));
    std::string text = descriptor_text(read);
    CHECK_THAT(read_file(output.path / "total.ini", MiB), mentions(text));
    return text;
  };
  CHECK_THAT(text_under({LaunchConstraint::fixed}), mentions("group_size == 16"));
  CHECK_THAT(text_under({LaunchConstraint::same_groups}), mentions("4 * group_size"));
  CHECK_THAT(text_under({LaunchConstraint::each, true}), mentions("64 % group_size == 0"));
  CHECK_THAT(text_under({LaunchConstraint::any, false, 8, 32}),
             mentions("group_size >= 8") && mentions("group_size <= 32") && !mentions("=="));

  const Descriptor folded = saved({.constraint = LaunchConstraint::any, .fold = Fold::sum, .partials = 1});
  CHECK((folded.arguments[1].role == Role::partials && folded.arguments[1].fold == Fold::sum));
  CHECK(folded.tolerance.value == Approx(1e-4));
}

TEST_CASE_METHOD(SavedReduction, "a saved call's images, samplers and null pointers are in its descriptor") {
  call.arguments[0] = call.arguments[5] =
      SavedImage{CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_BGRA, CL_UNORM_INT8, {16, 4, 1}, 0};
  signature.parameters[5] = {"again", Space::global, "image1d_array_t", std::nullopt, true};
  CHECK_THROWS_WITH(described({}), mentions("terms is no plain buffer"));
  signature.parameters[0] = {"terms", Space::global, "image1d_array_t", std::nullopt, true};
  call.arguments[3] = SavedSampler{true, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR};
  signature.parameters[3] = {"how", Space::private_, "sampler_t"};
  signature.parameters[2].space = Space::global;
  CHECK_THAT(descriptor_text(saved({})),
             mentions("tile:null, how:sampler") && mentions("image = 16 x 4\nformat = BGRA unorm_int8") &&
                 mentions("CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR") &&
                 mentions("[again]\nsame = terms"));
}

TEST_CASE_METHOD(SavedReduction, "a kernel's files replace those of an earlier capture, and no others") {
  const auto stem = [&](const std::string& kernel, const std::set<std::string>& taken = {}) {
    return free_stem(output.path, kernel, taken).filename().string();
  };
  write_kernel_files(output.path / "total", described({}));
  CHECK(stem("total") == "total");
  CHECK(stem("Other", {"other"}) == "Other-2");
  for (const char* foreign : {"total.mine.in", "a.cl", "b.ini", "C.CL", "c-2.x.out", "d.txt"})
    replace_file(output.path / foreign, "mine");
  CHECK(texts_of(std::vector<std::string>{"total", "a", "b", "c", "d"}, stem) ==
        std::vector<std::string>{"total-2", "a-2", "b-2", "c-3", "d"});
}

}  // namespace clsweep::capture
