#include "files/run_record.hpp"

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "files/upgrade.hpp"

namespace clsweep {
namespace {

constexpr int record_format = 1;
constexpr const char* command_key = "the command";

// Text as it is once it has been through a file, where bytes that are not UTF-8 are replaced.
std::string serialised(const Json& json) {
  return json_text(json, JsonLayout::one_line);
}

// Parses the record and hands it to `use`, in which a missing key means a damaged file too.
template <class Use>
auto with_record(const std::filesystem::path& path, const std::string& text, const Use& use) {
  try {
    Json json = Json::parse(text);
    if (const int format = json.at("format"); format > record_format)
      throw InputError(
          fmt::format("{} has format {}, which is newer than this clsweep reads; upgrade clsweep",
                      path.string(), format));
    return use(json);
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{} is not the record of a clsweep run ({}); move it aside", path.string(),
                                 error.what()));
  }
}

Json plan_json(const DevicePlan& plan) {
  const Origin& origin = *plan.origin;
  Json json{
      {"host", origin.source.host},  {"device", origin.source.device}, {"device_id", origin.source.device_id},
      {"platform", origin.platform}, {"driver", origin.driver},        {"properties", plan.properties},
      {"plan", plan.options},        {"array_bytes", Json::array()},   {"samples", Json::array()}};
  json["plan"][command_key] = origin.command;
  for (const Bytes size : plan.array_sizes)
    json["array_bytes"].push_back(size.value);
  return json;
}

}  // namespace

std::filesystem::path record_path(const std::filesystem::path& csv) {
  std::filesystem::path path = csv;
  return equal_ignoring_case(csv.extension().string(), ".csv") ? path.replace_extension(".json")
                                                               : path += ".json";
}

std::optional<RunRecord> read_run_record(const std::filesystem::path& csv) {
  const std::filesystem::path path = record_path(csv);
  if (std::error_code unreachable; !std::filesystem::is_regular_file(path, unreachable))
    return std::nullopt;
  try {
    const std::string text = read_file(path, GiB);
    const auto has_key = [&](std::string_view key) { return text.find(key) != std::string::npos; };
    if (!has_key("\"format\"") || !has_key("\"command\"") || !has_key("\"finished\""))
      return std::nullopt;
    return with_record(path, text, [](const Json& json) {
      RunRecord run{.command_line = json.at("command"),
                    .version = json.at("version"),
                    .completion = json.at("finished") ? Completion::finished : Completion::unfinished};
      for (const Json& device : json.at("devices")) {
        run.devices.push_back({device.at("host"), device.at("device"), device.at("device_id")});
        run.measuring_command = device.value("plan", Json::object()).value(command_key, "");
      }
      return run;
    });
  } catch (const InputError& error) {
    warn(error.what());
    return std::nullopt;
  }
}

Json new_record(const std::string& command_line, std::span<const DevicePlan> plans) {
  Json json{
      {"format", record_format}, {"version", version()}, {"command", command_line}, {"finished", false}};
  for (const DevicePlan& plan : plans)
    json["devices"].push_back(plan_json(plan));
  return json;
}

Json record_to_resume(const std::filesystem::path& csv, std::span<const DevicePlan> plans) {
  const std::filesystem::path path = record_path(csv);
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("cannot resume {}: {}, or choose another output", csv.string(), cause));
  };
  if (!std::filesystem::exists(path))
    refuse(path.string() + " is missing, so its options are unknown; restore that file");
  return with_record(path, read_file(path, GiB), [&](Json& json) {
    Json& devices = json.at("devices");
    if (devices.size() != plans.size())
      refuse(fmt::format("it is a run of {} devices, not {}; give the same --device", devices.size(),
                         plans.size()));
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const Json now = plan_json(plans[i]);
      Json& recorded = devices.at(i).at("plan");
      const std::string kernels = recorded.value("--kernel", "");
      upgrade_options(recorded, plans[i]);
      if (recorded.value("--kernel", "") != kernels)
        json[outdated_key] = true;
      // A user's kernel is recorded as NAME@HASH.
      if (const std::string now_kernels = now.at("plan").value("--kernel", "");
          recorded.value("--kernel", "") != now_kernels &&
          split(kernels, "@").front() == split(now_kernels, "@").front())
        refuse("its kernel, descriptor or data file has changed since; restore that");
      for (const auto& option : now.at("plan").items())
        if (const Json& then = devices.at(i).at("plan").at(option.key());
            serialised(then) != serialised(option.value()))
          refuse(fmt::format("it was made with other options ({} was {:.60}, not {:.60}); repeat them",
                             option.key(), serialised(then), serialised(option.value())));
      for (const char* key : {"device", "platform", "driver", "host", "device_id"})
        if (const Json& then = devices.at(i).at(key); serialised(then) != serialised(now.at(key)))
          refuse(fmt::format("it comes from another device (its {} is {}, not {}); resume it there", key,
                             serialised(then), serialised(now.at(key))));
      if (devices.at(i).at("array_bytes").get<std::vector<std::uint64_t>>().empty() ||
          !devices.at(i).at("samples").is_array())
        refuse(path.string() + " is damaged; restore that file");
    }
    return std::move(json);
  });
}

}  // namespace clsweep
