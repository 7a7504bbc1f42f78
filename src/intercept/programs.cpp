#include "intercept/programs.hpp"

#include <fstream>
#include <vector>

namespace clsweep::preload {
namespace {

// A binary that is text may come back with or without its closing zero.
std::size_t binary_hash(std::string_view binary) {
  return hash_of(binary.substr(0, binary.find_last_not_of('\0') + 1));
}

std::string binary_note(std::size_t hash) {
  return "binary-" + std::to_string(hash);
}

std::string source_text(cl_program program) {
  return info_text(REAL(clGetProgramInfo), CL_PROGRAM_SOURCE, program);
}

template <class Item>
std::span<const Item> list(cl_uint count, const Item* items) {
  return {items, items != nullptr ? count : 0};
}

}  // namespace

void Programs::made(cl_program program, Program state) {
  const std::lock_guard lock{mutex_};
  programs_[program] = std::move(state);
}

Programs::Program Programs::state_of(cl_program program) {
  const std::lock_guard lock{mutex_};
  return programs_[program];
}

const Build* Programs::kept(Build build) {
  if (!outbox_.saves)
    build.sources = {};
  const std::lock_guard lock{mutex_};
  return &builds_.try_emplace(build.hash, std::move(build)).first->second;
}

const Build& Programs::build_of(cl_program program, cl_device_id device) {
  const Program state = state_of(program);
  if (state.builds.empty())
    return *kept({Provenance::unknown, mixed(0, std::hash<cl_program>{}(program))});
  const auto found = state.builds.find(device);
  return *(found != state.builds.end() ? found : state.builds.begin())->second;
}

void Programs::made_from_il(cl_program program, std::string_view bytes) {
  made(program, {true, {{nullptr, kept({Provenance::intermediate_language, binary_hash(bytes)})}}});
}

Programs::Program Programs::building(cl_program program, std::span<const cl_device_id> devices,
                                     const char* options, const HeadersInMemory& headers) {
  Program earlier = state_of(program);
  const std::string source = earlier.is_precompiled ? "" : source_text(program);
  if (source.empty())
    return earlier;
  const Build* build = kept(compiled(source, options != nullptr ? options : "", headers));
  Program state = devices.empty() ? Program{false, {{nullptr, build}}} : earlier;
  for (cl_device_id device : devices)
    state.builds[device] = build;
  made(program, std::move(state));
  return earlier;
}

Programs::Program Programs::before(Call<clBuildProgram>& call) {
  const auto& [program, count, devices, options, notify, data] = call.arguments;
  return building(program, list(count, devices), options, {});
}

Programs::Program Programs::before(Call<clCompileProgram>& call) {
  const auto& [program, count, devices, options, header_count, texts, names, notify, data] = call.arguments;
  HeadersInMemory headers;
  for (cl_uint i = 0; i < header_count && texts != nullptr && names != nullptr && names[i] != nullptr; ++i)
    headers.try_emplace(names[i], source_text(texts[i]));
  return building(program, list(count, devices), options, headers);
}

void Programs::after(Call<clLinkProgram>& call) {
  const auto& [context, count, devices, options, input_count, inputs, notify, data, status] = call.arguments;
  if (!call.succeeded)
    return;
  std::vector<cl_device_id> targets{nullptr};
  targets.insert(targets.end(), devices, devices + list(count, devices).size());
  for (cl_program input : list(input_count, inputs))
    for (const auto& [device, build] : state_of(input).builds)
      targets.push_back(device);
  Program state{true, {}};
  for (cl_device_id device : targets) {
    if (state.builds.contains(device))
      continue;
    std::vector<const Build*> parts;
    for (cl_program input : list(input_count, inputs))
      parts.push_back(&build_of(input, device));
    state.builds[device] = kept(linked(parts, options != nullptr ? options : ""));
  }
  made(call.result, std::move(state));
}

void Programs::after(Call<clGetProgramInfo>& call) {
  const auto& [program, what, room, value, size] = call.arguments;
  if (!call.succeeded || what != CL_PROGRAM_BINARIES || value == nullptr)
    return;
  const std::size_t count = info<cl_uint>(REAL(clGetProgramInfo), CL_PROGRAM_NUM_DEVICES, program);
  std::vector<cl_device_id> devices(count);
  std::vector<std::size_t> sizes(count);
  REAL(clGetProgramInfo)
  (program, CL_PROGRAM_DEVICES, std::span{devices}.size_bytes(), devices.data(), nullptr);
  REAL(clGetProgramInfo)
  (program, CL_PROGRAM_BINARY_SIZES, std::span{sizes}.size_bytes(), sizes.data(), nullptr);
  for (std::size_t i = 0; i < std::min(count, room / sizeof(char*)); ++i) {
    const char* binary = static_cast<char**>(value)[i];
    if (binary == nullptr || sizes[i] == 0)
      continue;
    const std::size_t hash = binary_hash({binary, sizes[i]});
    const Build& build = build_of(program, devices[i]);
    if (const std::lock_guard lock{mutex_}; !binaries_.try_emplace(hash, &build).second)
      continue;
    // Another of the program's processes may be the one to load it.
    if ((outbox_.saves || !outbox_.launches.empty()) && build.provenance == Provenance::source)
      outbox_.share(binary_note(hash), capture::spool::packed({build.hash, build.sources}));
  }
}

const Build* Programs::build_behind(std::string_view binary) {
  const std::size_t hash = binary_hash(binary);
  if (const std::lock_guard lock{mutex_}; binaries_.contains(hash))
    return binaries_[hash];
  const Json note = capture::spool::unpacked(outbox_.folder / binary_note(hash));
  return kept(note.is_discarded() ? Build{Provenance::earlier_binary, hash}
                                  : Build{Provenance::source, note.at(0), note.at(1)});
}

void Programs::after(Call<clCreateProgramWithBinary>& call) {
  const auto& [context, count, devices, sizes, binaries, statuses, status] = call.arguments;
  Program state{true, {}};
  for (cl_uint i = 0; call.succeeded && i < count; ++i)
    state.builds[devices[i]] = build_behind({reinterpret_cast<const char*>(binaries[i]), sizes[i]});
  made(call.result, std::move(state));
}

}  // namespace clsweep::preload
