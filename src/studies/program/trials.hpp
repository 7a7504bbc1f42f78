#pragma once
// Finds out by trial what a saved call reads and writes, and which other launches compute the same.

#include <deque>

#include "run/crash_guard.hpp"
#include "studies/program/replay.hpp"

namespace clsweep::capture {

// How a kernel's launch may change.
struct Leeway {
  Freedom freedom = Freedom::fixed;
  bool size_is_fixed = false;
  bool may_grow = false;  // A group may be larger, in any direction, than the captured one.
  std::optional<Fold> fold;
  std::size_t partials = 0;  // With a fold: the buffer that holds a result for each group.
};

struct TrialBuffer {
  DataType type;
  bool is_const = true;
  std::string before;  // With marks wherever the kernel writes without reading.
  std::string after;   // Empty if the kernel writes none of it.
  Elements written;    // Scalars.
  bool has_marks = false;

  [[nodiscard]] bool is_output() const { return !after.empty(); }
};

class Trials {
 public:
  Trials(const SavedCall& call, Replay& replay, CrashGuard& guard);

  // Why no launch can be judged by the captured outputs, if none can. The rest is then not to be asked.
  [[nodiscard]] const std::optional<std::string>& obstacle() const { return obstacle_; }
  [[nodiscard]] const std::map<std::size_t, TrialBuffer>& buffers() const { return buffers_; }

  Leeway find_leeway();
  // What is written, and what is shown to be read: more often too little than too much.
  Bytes estimate_traffic();

  enum class Verdict { faster, no_faster, differs };
  // Runs it in turn with the captured launch, several times, and once on other data.
  Verdict confirm(const CapturedLaunch& launch, const Leeway& leeway);

 private:
  using Contents = std::map<std::size_t, std::string_view>;
  // Inputs, and what the captured launch makes of them.
  struct Scene {
    Contents before;
    Contents after;
    bool is_telling = false;
  };

  void load(std::size_t buffer, std::string_view bytes);
  [[nodiscard]] Scene captured_scene() const;
  const Scene& telling_scene(std::optional<Fold> fold);
  std::optional<Seconds> run(const Scene& scene, const CapturedLaunch& launch, const Leeway& leeway = {});
  bool outputs_match(const Scene& scene, const CapturedLaunch& launch, const Leeway& leeway = {});
  bool reproduces(const Scene& scene, const CapturedLaunch& launch, const Leeway& leeway = {});
  bool holds(const CapturedLaunch& launch, const Leeway& leeway);
  void mark_writes(std::size_t index);
  bool takes_other_counts(const Leeway& leeway);
  bool takes_other_sizes(const Leeway& leeway);
  [[nodiscard]] std::vector<Leeway> candidates() const;
  Share share_read(std::size_t index);

  Replay& replay_;
  CrashGuard& guard_;
  const CapturedLaunch captured_;
  bool has_local_arguments_ = false;
  std::map<std::size_t, TrialBuffer> buffers_;
  std::map<std::size_t, const char*> on_device_;  // Whose bytes each buffer still holds.
  std::optional<std::string> obstacle_;
  std::optional<Fold> telling_fold_;
  std::optional<Scene> telling_;
  std::deque<std::string> telling_bytes_;
};

}  // namespace clsweep::capture
