#pragma once
// The shortest names that tell devices and series apart. They hold a file's own text: escape them.

#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "analysis/curve/series.hpp"

namespace clsweep {

class Labels {
 public:
  Labels(std::span<const DeviceKey> devices, std::span<const WorkKey> works);
  explicit Labels(SeriesSpan series);
  explicit Labels(const RowList& rows);
  // For work whose array sizes are given apart.
  static Labels without_sizes(SeriesSpan series);

  void add(const DeviceKey& key);
  void add(const WorkKey& key);

  // The model, with host and device id only where two devices share it: "NVIDIA H100 (node7)".
  [[nodiscard]] std::string device(const DeviceKey& key) const;
  // "add float4 x2", with layout, method and array size only where they vary.
  [[nodiscard]] std::string work(const WorkKey& key) const;
  // The same without the kernel; may be empty.
  [[nodiscard]] std::string variant(const WorkKey& key) const;
  // The work, after the device if there are several: "NVIDIA H100: add float4 x2".
  [[nodiscard]] std::string series(const DeviceKey& source, const WorkKey& key) const;
  [[nodiscard]] std::string series(const Series& one) const { return series(one.source, one.work); }

  // "A, B and C"
  [[nodiscard]] std::string devices(const SeriesList& series) const;
  [[nodiscard]] bool several_devices() const { return several_devices_; }

 private:
  struct Model {
    DeviceKey first;
    bool hosts_vary = false;
    bool ids_needed = false;
  };

  std::map<std::string, Model> models_;
  std::map<std::pair<std::string, std::string>, std::string> id_of_model_and_host_;
  bool several_devices_ = false;
  std::optional<WorkKey> last_work_;
  std::map<std::string_view, std::string> first_words_;
  std::set<std::string_view> varying_axes_;
};

// A work with nothing beside it to be told from.
std::string work_text(const WorkKey& work);

// "sum", "add (double)", "sum (whole, queued)"
std::string job_title(const WorkKey& job);

// "sum", or "user's sum" for a user's kernel with the name of a built-in one.
std::string kernel_text(const WorkKey& work);

// "workgroups", "work-items"
std::string_view count_text(LaunchCount count);

// "132 groups of 1024", or "4,096 work-items" where the file has no groups.
std::string launch_text(const Launch& launch);

// Adds the sentence, with the items listed in place of its {}, unless there are none.
void say(std::vector<std::string>& sentences, std::string_view pattern,
         const std::vector<std::string>& items);

// "0.36", "8", "1,024"; empty where either is unknown.
std::string per_unit_text(std::optional<double> count, std::optional<ComputeUnits> units);

}  // namespace clsweep
