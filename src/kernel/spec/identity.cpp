#include "kernel/spec/identity.hpp"

#include <fmt/format.h>
#include <boost/crc.hpp>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "kernel/spec/geometry.hpp"

namespace clsweep {

std::vector<const DataFile*> data_files(const Kernel& kernel) {
  std::vector<const DataFile*> files;
  for (const Argument& argument : kernel.arguments)
    for (const auto* file : {&argument.file, &argument.expected_file})
      if (*file)
        files.push_back(&**file);
  return files;
}

std::string kernel_identity(const Kernel& kernel) {
  if (kernel.author == Author::built_in)
    return kernel.name;
  XXH64_hash_t hash = 0;
  const auto add = [&](const std::string& bytes) {
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  };
  add(kernel.source);
  add(kernel.place.text);
  for (const DataFile* file : data_files(kernel))
    for (Bytes done; done < file->size; done = done + MiB * 16)
      add(file->read(done, MiB * 16));
  return fmt::format("{}@{:016x}", kernel.name, hash);
}

std::string identity_in_format_1(const Kernel& kernel, DescriptorText text) {
  if (kernel.author == Author::built_in)
    return kernel.name;
  const Point point = trusted_point(kernel, kernel.type.value_or(ElementType::float32),
                                    kernel.fixed_size.value_or(GiB), Elements{1});
  std::string whole = fmt::format("{}\n{}\n{}\n{}\n{}", kernel.source,
                                  join(texts_of(kernel.arguments, &Argument::expect), ""), kernel.reference,
                                  kernel.tolerance.value, traffic(kernel, point, Elements{1}).value);
  for (const Definition& definition : kernel.definitions)
    whole.append(definition.name).append(join(definition.values, ","));
  whole += text == DescriptorText::hashed ? kernel.place.text + kernel.place.inferred : "";
  for (const DataFile* file : data_files(kernel))
    whole +=
        describe(file->size) + file->read({}, MiB) + file->read(file->size - std::min(file->size, MiB), MiB);
  boost::crc_32_type checksum;
  checksum.process_bytes(whole.data(), whole.size());
  return fmt::format("{}@{:08x}", kernel.name, checksum.checksum());
}

}  // namespace clsweep
