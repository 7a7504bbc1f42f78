// Brings data files to the device.
#pragma once

#include <utility>
#include <vector>

#include "device/context.hpp"
#include "kernel/spec/data_file.hpp"

namespace clsweep {

class Uploader {
 public:
  explicit Uploader(const Context& context) : context_(context) {}

  // To the start of the buffer, before anything that is queued later.
  void upload(const DataFile& file, const cl::Buffer& to);
  // Forgets the files so far. From now on a copy of each stays on the device, as far as `room` allows, for
  // arrays that are made again and again.
  void keep_copies(Bytes room);

 private:
  void send(const DataFile& file, const cl::Buffer& to);

  const Context& context_;
  Bytes room_;
  std::vector<std::pair<DataFile, cl::Buffer>> copies_;
};

}  // namespace clsweep
