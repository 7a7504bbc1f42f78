#pragma once
// The kernels of cl/check.cl, built for one measured kernel and type.

#include <map>
#include <string>
#include <vector>

#include "device/context.hpp"
#include "kernel/exec/device.hpp"
#include "kernel/exec/uploader.hpp"

namespace clsweep {

// The arguments of a support kernel that follow its range and tally, in the order in which check.cl has them.
struct Operands {
  std::vector<cl::Buffer> buffers;
  std::vector<cl_uint> numbers;
  std::optional<Elements> length;
  std::vector<std::string> values;  // As their bytes.
};

struct Tally {
  Elements good;
  std::int64_t total = 0;
};

std::string support_source(const Kernel& kernel, ElementType type, const DeviceInfo& device);

class SupportProgram {
 public:
  SupportProgram(Context& context, const std::string& subject, const std::string& source, Fold fold);

  // Queues `clsweep_NAME` over the window.
  void run(const std::string& name, Window window, const Operands& operands);
  // The same for a kernel of another program that takes its range as these do.
  void run_other(cl::Kernel kernel, Window window, const Operands& operands);
  // Runs it and gathers its groups' tallies. A group that did not report counts nothing as good.
  Tally tally(const std::string& name, Window window, const Operands& operands);

 private:
  enum class Reporting { none, tally };
  cl::Kernel& named(const std::string& name);
  std::size_t enqueue(cl::Kernel& kernel, Window window, const Operands& operands, Reporting reporting);

  const Context& context_;
  std::size_t lanes_;
  Fold fold_;
  cl::Program program_;
  std::map<std::string, cl::Kernel> kernels_;
  cl::Buffer tallies_;
  std::size_t tally_capacity_ = 0;
  cl_long ticket_;
};

// Each is built at its first use.
class SupportPrograms {
 public:
  explicit SupportPrograms(Context& context) : uploader(context), context_(context) {}

  // For a built-in kernel, and for the arrays of any user's kernel.
  SupportProgram& of(const Kernel& kernel, ElementType type);
  SupportProgram& of(ElementType type);

  Uploader uploader;  // Fills the arrays that no program here can.

 private:
  Context& context_;
  std::map<std::string, SupportProgram> by_source_;
};

}  // namespace clsweep
