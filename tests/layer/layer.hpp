#pragma once
// An OpenCL layer (OPENCL_LAYERS) that makes PoCL pose as other devices and misbehave on demand, under the
// real executable. Variables named LAYER_* steer it; each source file lists its own. OpenCL's callbacks carry
// no context, so each part keeps its state in its file.

#include <CL/cl_layer.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

namespace layer {

// Each puts its functions into the table, in front of those that were there.
void install_persona(cl_icd_dispatch& table);
void install_faults(cl_icd_dispatch& table);
void install_clock(cl_icd_dispatch& table);
void install_trace(cl_icd_dispatch& table);
void install_failing_call(cl_icd_dispatch& table);

inline std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline std::uint64_t number(const char* name) {
  return std::strtoull(setting(name).c_str(), nullptr, 0);
}

// Adds a line to the file that LAYER_LOG names.
inline void record(const std::string& line) {
  std::ofstream{setting("LAYER_LOG"), std::ios::app} << line + "\n";
}

inline std::string kernel_name(const cl_icd_dispatch& table, cl_kernel kernel) {
  std::string name(256, '\0');
  table.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return name.substr(0, name.find('\0'));
}

inline bool source_contains(const cl_icd_dispatch& table, cl_program program, const std::string& text) {
  std::size_t size = 0;
  table.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  table.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  return source.find(text) != std::string::npos;
}

inline bool is_measured(const std::string& kernel) {
  return !kernel.starts_with("clsweep_");
}

// A property's value as OpenCL hands it out.
template <class Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string text_bytes(const std::string& text) {
  return text + '\0';
}

inline cl_int answer(const std::string& bytes, std::size_t room, void* value, std::size_t* size) {
  if (value != nullptr && room < bytes.size())
    return CL_INVALID_VALUE;
  if (value != nullptr)
    std::memcpy(value, bytes.data(), bytes.size());
  if (size != nullptr)
    *size = bytes.size();
  return CL_SUCCESS;
}

inline std::nullptr_t refuse(cl_int code, cl_int* error) {
  if (error != nullptr)
    *error = code;
  return nullptr;
}

}  // namespace layer
