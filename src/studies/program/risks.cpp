#include "studies/program/risks.hpp"

#include <cstdlib>

#include "base/errors.hpp"

namespace clsweep::capture {

void Risks::tell(const Json& state) {
  note_.write(json_text(state, JsonLayout::one_line) + "\n");
}

bool Risks::take(const std::string& name, const std::function<bool()>& trial) {
  if (fatal_.contains(name))
    return false;
  const std::string outer = std::exchange(current_, name);
  tell({{"trial", name}});
  watchdog_->expect();
  const bool passed = trial();
  tell({{"trial", current_ = outer}});
  if (outer.empty())
    watchdog_->rest();
  return passed;
}

Json in_child(Seconds timeout, const std::function<Json(Risks&)>& work) {
  constexpr std::size_t most_crashes = 8;
  for (Risks risks;;) {
    risks.tell(Json::object());
    const auto end = os::fork_and_wait();
    if (!end) {
      Watchdog watchdog{timeout, [] { std::_Exit(EXIT_FAILURE); }};
      risks.watchdog_ = &watchdog;
      try {
        risks.tell({{"result", work(risks)}});
      } catch (const std::exception& failure) {
        risks.tell({{"trial", risks.current_}, {"failure", failure.what()}});
      }
      std::_Exit(EXIT_SUCCESS);
    }
    if (end->was_stopped)
      throw Interrupted(end->exit_code == static_cast<int>(Outcome::sigint) ? Signal::interrupt
                                                                            : Signal::terminate);
    const std::string note = risks.note_.read();
    const Json state = Json::parse(note.substr(0, note.find('\n')));
    if (state.contains("result"))
      return state.at("result");
    const std::string trial = state.value("trial", "");
    if (trial.empty() || risks.fatal_.size() == most_crashes)
      throw InputError(state.value("failure", "its replay crashed or hung"));
    risks.fatal_.insert(trial);
  }
}

}  // namespace clsweep::capture
