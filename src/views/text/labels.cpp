#include "views/text/labels.hpp"

#include <cmath>

#include <fmt/format.h>

#include "point/axes.hpp"
#include "views/text/patterns.hpp"

namespace clsweep {
namespace {

std::string join_nonempty(std::vector<std::string> parts) {
  std::erase(parts, "");
  return printable(join(parts, " "));
}

}  // namespace

Labels::Labels(std::span<const DeviceKey> devices, std::span<const WorkKey> works) {
  for (const DeviceKey& key : devices)
    add(key);
  for (const WorkKey& key : works)
    add(key);
}

Labels::Labels(SeriesSpan series) {
  for (const Series& one : series) {
    add(one.source);
    add(one.work);
  }
}

Labels::Labels(const RowList& rows) {
  for (const Row* row : rows) {
    add(row->source());
    add(row->work());
  }
}

Labels Labels::without_sizes(SeriesSpan series) {
  Labels labels{series};
  labels.varying_axes_.erase("array_bytes");
  return labels;
}

void Labels::add(const DeviceKey& key) {
  auto found = models_.find(key.device);
  if (found == models_.end())
    found = models_.emplace(key.device, Model{key}).first;
  else if (key == found->second.first)
    return;
  Model& model = found->second;
  const auto on_host = id_of_model_and_host_.try_emplace({key.device, key.host}, key.device_id).first;
  model.hosts_vary |= key.host != model.first.host;
  model.ids_needed |= key.device_id != on_host->second;
  several_devices_ |= models_.size() > 1 || key != model.first;
}

void Labels::add(const WorkKey& key) {
  if (key == last_work_)
    return;
  last_work_ = key;
  // What another tool's file does not say is no reason to lengthen every label.
  for (const SweepAxis& axis : sweep_axes())
    if (const std::string text = axis.text(key);
        !text.empty() && first_words_.try_emplace(axis.name, text).first->second != text)
      varying_axes_.insert(axis.name);
}

std::string Labels::device(const DeviceKey& key) const {
  const auto found = models_.find(key.device);
  const Model model = found == models_.end() ? Model{} : found->second;
  const std::string place =
      join_nonempty({model.hosts_vary ? key.host : "", model.ids_needed ? key.device_id : ""});
  return join_nonempty({key.device, place.empty() ? "" : fmt::format("({})", place)});
}

std::string Labels::variant(const WorkKey& key) const {
  return label_of(key, [&](const SweepAxis& axis) {
    return axis.name != "kernel" && (axis.labelled == Labelled::always || varying_axes_.contains(axis.name));
  });
}

std::string Labels::work(const WorkKey& key) const {
  const std::string label = join_nonempty({kernel_text(key), variant(key)});
  return label.empty() ? "bandwidth" : label;
}

std::string Labels::series(const DeviceKey& source, const WorkKey& key) const {
  return several_devices_ ? fmt::format("{}: {}", device(source), work(key)) : work(key);
}

std::string Labels::devices(const SeriesList& series) const {
  return listed(texts_of(series, [&](const Series* one) { return device(one->source); }));
}

std::string work_text(const WorkKey& work) {
  return Labels{{}, {}}.work(work);
}

std::string job_title(const WorkKey& job) {
  std::vector<std::string> facts{job.type == name(ElementType::float32) ? "" : job.type, job.finish,
                                 job.method};
  std::erase(facts, "");
  const std::string label = join_nonempty(
      {kernel_text(job), pattern_text(job), facts.empty() ? "" : "(" + join(facts, ", ") + ")"});
  return label.empty() ? "bandwidth" : label;
}

std::string kernel_text(const WorkKey& work) {
  return (work.shadows_built_in() ? "user's " : "") + work.kernel;
}

std::string_view count_text(LaunchCount count) {
  return count == LaunchCount::workgroups ? "workgroups" : "work-items";
}

std::string launch_text(const Launch& launch) {
  if (launch.groups && launch.group_size)
    return fmt::format("{} of {}", counted(launch.groups->value, "group"), group_text(launch));
  return counted(launch.work_items.value, "work-item");
}

void say(std::vector<std::string>& sentences, std::string_view pattern,
         const std::vector<std::string>& items) {
  if (!items.empty())
    sentences.push_back(fmt::format(fmt::runtime(pattern), listed(items)));
}

std::string per_unit_text(std::optional<double> count, std::optional<ComputeUnits> units) {
  if (!count || !units)
    return "";
  const double each = *count / units->real();
  return each < 10 ? fmt::format("{:.2g}", each)
                   : with_commas(static_cast<std::uint64_t>(std::llround(each)));
}

}  // namespace clsweep
