#pragma once
// Follows the source of each program object, through compiling, linking and binaries.

#include <memory>
#include <mutex>
#include <unordered_map>

#include "intercept/build.hpp"
#include "intercept/events.hpp"
#include "intercept/outbox.hpp"

namespace clsweep::preload {

class Programs {
 public:
  explicit Programs(const Outbox& outbox) : outbox_(outbox) {}

  // It lasts as long as this object.
  const Build& build_of(cl_program program, cl_device_id device);

  void after(Call<clCreateProgramWithSource>& call) { made(call.result, {}); }
  void after(Call<clCreateProgramWithBuiltInKernels>& call) { made(call.result, {}); }
  void after(Call<clCreateProgramWithBinary>& call);
  void after(Call<clLinkProgram>& call);
  void after(Call<clGetProgramInfo>& call);

  template <CallOf<clCreateProgramWithIL, clCreateProgramWithILKHR> Event>
  void after(Event& call) {
    const auto& [context, bytes, size, status] = call.arguments;
    if (call.succeeded)
      made_from_il(call.result, {static_cast<const char*>(bytes), size});
  }

  struct Program {
    bool is_precompiled = false;                  // Building it changes nothing that we keep.
    std::map<cl_device_id, const Build*> builds;  // Under null, for any other device.
  };

  // The build is noted first, since its callback may launch. What was known before comes back if it fails.
  Program before(Call<clBuildProgram>& call);
  Program before(Call<clCompileProgram>& call);

  template <CallOf<clBuildProgram, clCompileProgram> Event>
  void after(Event& call, Program&& earlier) {
    if (!call.succeeded)
      made(std::get<0>(call.arguments), std::move(earlier));
  }

 private:
  void made(cl_program program, Program state);
  void made_from_il(cl_program program, std::string_view bytes);
  Program state_of(cl_program program);
  Program building(cl_program program, std::span<const cl_device_id> devices, const char* options,
                   const HeadersInMemory& headers);
  const Build* kept(Build build);
  const Build* build_behind(std::string_view binary);

  const Outbox& outbox_;
  std::mutex mutex_;
  std::unordered_map<cl_program, Program> programs_;
  std::map<std::size_t, Build> builds_;           // By their hash.
  std::map<std::size_t, const Build*> binaries_;  // By the binary's.
};

}  // namespace clsweep::preload
