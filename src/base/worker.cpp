#include "base/worker.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"

namespace clsweep {
namespace {

constexpr std::string_view worker_option = "--worker";

std::map<std::string_view, Json (*)(Worker&)>& job_kinds() {
  static std::map<std::string_view, Json (*)(Worker&)> kinds;
  return kinds;
}

std::optional<Worker>& this_process() {
  static std::optional<Worker> worker;
  return worker;
}

// As CBOR, since text would alter a path that is not UTF-8, and has no NaN.
void write_message(const os::SharedFile& file, const Json& message) {
  std::string bytes;
  Json::to_cbor(message, bytes);
  file.write(bytes);
}

// Empty if a crash cut it short.
Json read_message(const os::SharedFile& file) {
  Json message = Json::from_cbor(file.read(), /*strict=*/false, /*allow_exceptions=*/false);
  return message.is_object() ? message : Json::object();
}

}  // namespace

Worker::Worker(int handle) : file_(handle), job_(read_message(file_)) {}

Worker* Worker::current() {
  std::optional<Worker>& worker = this_process();
  return worker ? &*worker : nullptr;
}

void Worker::leave(const char* key, Json value) {
  const std::lock_guard lock{mutex_};
  report_[key] = std::move(value);
  write_message(file_, report_);
}

void Worker::tell(Json activity) {
  leave("activity", std::move(activity));
}

bool take_risk(const std::string& name, const std::function<void()>& work) {
  Worker* worker = Worker::current();
  if (worker == nullptr) {
    work();
    return true;
  }
  if (worker->input().contains("fatal_risks") && worker->input().at("fatal_risks").contains(name))
    return false;
  worker->leave("risk", name);
  const Json outer = std::exchange(worker->risk_, name);
  try {
    work();
  } catch (...) {
    worker->risk_ = outer;
    throw;
  }
  worker->leave("risk", worker->risk_ = outer);
  return true;
}

void Worker::conclude(Json result) {
  leave("result", std::move(result));
  os::exit_at_once(EXIT_SUCCESS);
}

void Worker::abandon(const Failure& failure) {
  try {
    leave("failure", {{"outcome", failure.outcome}, {"message", failure.message}});
  } catch (const InputError&) {  // A limit on the size of files holds for this one too.
    report(failure);
  }
  os::exit_at_once(static_cast<int>(failure.outcome));
}

void Worker::serve() {
  if (!job_.contains("kind"))
    throw InputError(fmt::format("{} is for clsweep's own use; see 'clsweep --help'", worker_option));
  os::bind_to_parent(job_.at("parent"));
  try {
    leave("result", job_kinds().at(job_.at("kind").get<std::string>())(*this));
  } catch (const std::exception&) {
    std::fflush(stdout);
    abandon(current_failure());
  }
}

JobKind::JobKind(std::string_view its_name, Json (*work)(Worker&)) : name(its_name) {
  if (!job_kinds().emplace(name, work).second)
    throw std::logic_error(fmt::format("two kinds of job are named {}", name));
}

bool WorkerEnd::blame_risk(Json& input) const {
  if (result || risk.is_null() || (failure && failure->outcome != Outcome::device_failed))
    return false;
  input["fatal_risks"][risk.get<std::string>()] = true;
  return true;
}

std::string WorkerEnd::crash_cause() const {
  const os::ChildEnd& end = process.end;
  return "the process ended with " +
         (end.signal.empty() ? fmt::format("exit code {}", end.exit_code) : end.signal);
}

Json WorkerEnd::value() const {
  if (result)
    return *result;
  failure.value_or(Failure{Outcome::device_failed, crash_cause()}).raise();
}

WorkerEnd run_worker(std::string_view kind, const Json& input, os::Streams streams,
                     const os::Variables& variables) {
  os::catch_interrupts();
  os::throw_if_interrupted();
  const os::SharedFile file;
  write_message(file, {{"kind", kind}, {"input", input}, {"parent", os::process_id()}});
  WorkerEnd end{.process = os::run_self({std::string{worker_option}, std::to_string(file.handle())}, streams,
                                        variables)};
  Json left = read_message(file);
  end.activity = std::move(left["activity"]);
  end.risk = std::move(left["risk"]);
  if (left.contains("result")) {
    end.result.emplace(std::move(left["result"]));
    return end;
  }
  os::throw_if_interrupted();
  if (end.process.end.was_stopped)
    throw Interrupted({static_cast<Outcome>(end.process.end.exit_code), ""});
  if (left.contains("failure"))
    end.failure = {left["failure"].at("outcome"), left["failure"].at("message")};
  if (end.failure && end.failure->outcome > Outcome::own_fault)  // A signal that only the worker was sent.
    end.failure->raise();
  return end;
}

bool serve_as_worker(std::span<const std::string> arguments) {
  if (arguments.size() != 2 || arguments[0] != worker_option)
    return false;
  this_process().emplace(number_from<int>(arguments[1]).value_or(-1)).serve();
  return true;
}

}  // namespace clsweep
