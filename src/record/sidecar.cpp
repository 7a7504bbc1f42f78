#include "record/sidecar.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/json_text.hpp"
#include "core/version.hpp"
#include "record/device_json.hpp"
#include "record/files.hpp"

namespace clsweep::record {
namespace {

using SidecarJson = nlohmann::ordered_json;

constexpr int sidecar_format = 1;

// Text as it is once it has been through a file, where bytes that are not UTF-8 are replaced.
std::string serialised(const SidecarJson& json) {
  return json_text(json, JsonLayout::one_line);
}

// Parses the sidecar and hands it to `use`, in which a missing key means a damaged file too.
template <class Use>
auto with_sidecar(const std::filesystem::path& csv, const Use& use) {
  const std::filesystem::path path = sidecar_path(csv);
  try {
    SidecarJson json = SidecarJson::parse(read_file(path, GiB));
    if (const int format = json.at("format"); format > sidecar_format)
      throw InputError(
          fmt::format("{} has format {}, which is newer than this clsweep reads; upgrade clsweep",
                      path.string(), format));
    return use(json);
  } catch (const SidecarJson::exception& error) {
    throw InputError(fmt::format("{} is not the record of a clsweep run ({}); move it aside", path.string(),
                                 error.what()));
  }
}

SidecarJson plan_json(const DevicePlan& plan, Privacy privacy) {
  SidecarJson sizes = SidecarJson::array();
  for (const Bytes size : plan.array_sizes)
    sizes.push_back(size.value);
  return {{"host", plan.key.host},
          {"device", plan.key.device},
          {"device_id", plan.key.device_id},
          {"platform", plan.device.platform},
          {"driver", plan.device.driver},
          {"properties", device_json(plan.device, privacy)},
          {"plan", plan.options},
          {"array_bytes", sizes},
          {"samples", SidecarJson::array()}};
}

}  // namespace

std::filesystem::path sidecar_path(const std::filesystem::path& csv) {
  std::filesystem::path path = csv;
  return equal_ignoring_case(csv.extension().string(), ".csv") ? path.replace_extension(".json")
                                                               : path += ".json";
}

std::optional<RunRecord> read_run_record(const std::filesystem::path& csv) {
  if (std::error_code unreachable; !std::filesystem::exists(sidecar_path(csv), unreachable))
    return std::nullopt;
  return with_sidecar(csv, [](const SidecarJson& json) {
    RunRecord run{
        .command = json.at("command"), .version = json.at("version"), .finished = json.at("finished")};
    for (const SidecarJson& device : json.at("devices"))
      run.devices.push_back({device.at("host"), device.at("device"), device.at("device_id")});
    return run;
  });
}

Sidecar::Sidecar(SidecarJson json) : json_(std::make_unique<SidecarJson>(std::move(json))) {}
Sidecar::Sidecar(Sidecar&&) noexcept = default;
Sidecar& Sidecar::operator=(Sidecar&&) noexcept = default;
Sidecar::~Sidecar() = default;

Sidecar::Sidecar(const std::string& command, const std::vector<DevicePlan>& plans, Privacy privacy)
    : Sidecar(SidecarJson{
          {"format", sidecar_format}, {"version", version()}, {"command", command}, {"finished", false}}) {
  for (const DevicePlan& plan : plans)
    (*json_)["devices"].push_back(plan_json(plan, privacy));
}

Sidecar Sidecar::to_resume(const std::filesystem::path& csv, const std::vector<DevicePlan>& plans) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("cannot resume {}: {}, or choose another output", csv.string(), cause));
  };
  if (!std::filesystem::exists(sidecar_path(csv)))
    refuse(sidecar_path(csv).string() + " is missing, so its options are unknown; restore that file");
  return with_sidecar(csv, [&](SidecarJson& json) {
    const SidecarJson& devices = json.at("devices");
    if (devices.size() != plans.size())
      refuse(fmt::format("it is a run of {} devices, not {}; give the same --device", devices.size(),
                         plans.size()));
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const SidecarJson now = plan_json(plans[i], Privacy::anonymous);
      for (const auto& [option, value] : plans[i].options)
        if (const SidecarJson then = devices.at(i).at("plan").value(option, "");
            serialised(then) != serialised(value))
          refuse(fmt::format("it was made with other options ({} was {:.60}, not {:.60}); repeat them",
                             option, serialised(then), serialised(value)));
      for (const char* key : {"device", "platform", "driver", "host", "device_id"})
        if (const SidecarJson& then = devices.at(i).at(key); serialised(then) != serialised(now.at(key)))
          refuse(fmt::format("it comes from another device (its {} is {}, not {}); resume it there", key,
                             serialised(then), serialised(now.at(key))));
      if (devices.at(i).at("array_bytes").get<std::vector<std::uint64_t>>().empty() ||
          !devices.at(i).at("samples").is_array())
        refuse(sidecar_path(csv).string() + " is damaged; restore that file");
    }
    return Sidecar{std::move(json)};
  });
}

std::vector<Bytes> Sidecar::array_sizes(std::size_t device) const {
  const auto sizes = json_->at("devices").at(device).at("array_bytes").get<std::vector<std::uint64_t>>();
  return std::vector<Bytes>(sizes.begin(), sizes.end());
}

void Sidecar::add_samples(std::size_t device, std::size_t row, const std::vector<Seconds>& samples) {
  SidecarJson nanoseconds = SidecarJson::array();
  for (const Seconds sample : samples)
    nanoseconds.push_back(std::chrono::round<std::chrono::nanoseconds>(sample).count());
  json_->at("devices").at(device).at("samples").push_back({{"row", row}, {"nanoseconds", nanoseconds}});
}

void Sidecar::set_finished(bool finished) {
  (*json_)["finished"] = finished;
}

void Sidecar::save(const std::filesystem::path& csv) const {
  replace_file(sidecar_path(csv), json_text(*json_, JsonLayout::narrow) + "\n");
}

}  // namespace clsweep::record
