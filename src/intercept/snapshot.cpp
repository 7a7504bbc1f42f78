#include "intercept/snapshot.hpp"

#include <cstdlib>
#include <filesystem>

namespace clsweep::preload {
namespace {

namespace spool = capture::spool;

std::string remedy_for_cache() {
  // A script round the program may have set what we turned off.
  for (const auto& [variable, off, library] : spool::cache_switches)
    if (const char* value = std::getenv(variable); value == nullptr || value != std::string_view{off})
      return std::string{"let the program run with "} + variable + "=" + off;
  for (const char* variable : {"VIENNACL_CACHE_PATH", "CLFFT_CACHE_PATH"})
    if (std::getenv(variable) != nullptr)
      return std::string{"unset "} + variable;
  std::string known;
  for (const auto& [variable, off, library] : spool::cache_switches)
    known += (known.empty() ? "" : ", ") + std::string{variable} + "=" + off;
  return "empty the program's cache of kernels, or turn it off (" + known + " did not)";
}

void require_source(const Build& build) {
  switch (build.provenance) {
    case Provenance::source: return;
    case Provenance::earlier_binary:
      throw NotSaved("it came from a binary that was made before this run; " + remedy_for_cache());
    case Provenance::intermediate_language:
      throw NotSaved("it came from SPIR-V, not from OpenCL C; let the program build it from source");
    case Provenance::unknown:
      throw NotSaved("it has no source: it is built into the device, or came through an extension");
  }
}

}  // namespace

Snapshot::Snapshot(const Outbox& outbox, Waiting& waiting, Store& store, const Launch& launch,
                   const std::vector<Argument>& arguments)
    : queue_(launch.queue),
      waiting_(waiting),
      store_(store),
      folder_(outbox),
      description_(described(*launch.function, launch.range)) {
  // What the user cannot mend is said before what they can.
  if (launch.function->is_on_sub_device)
    throw NotSaved("it ran on a sub-device, and a replay would time the whole device");
  description_["offset"] = launch.offset;
  description_["arguments"] = Json::array();
  for (std::size_t index = 0; index < arguments.size(); ++index)
    description_["arguments"].push_back(describe(index, arguments[index]));
  description_["function"] = launch.function->identity;
  description_["fingerprint"] = fingerprint_of(arguments);
  description_["signature"] = launch.signature;
  require_source(*launch.function->build);

  const std::string sources = spool::packed(launch.function->build->sources);
  folder_.reserve(sources.size());
  folder_.append(spool::sources_file, sources);
  waiting_.until_ready(launch);
  {
    CallFolder room{outbox};  // Nothing is written unless all will fit.
    for (const auto& [index, contents] : distinct_)
      if (inputs_[index] = store_.find(data_of(index)); !inputs_[index])
        room.reserve(contents.size());
  }
  for (auto& [index, input] : inputs_) {
    if (!input)
      input = stored(index);
    link(*input, std::to_string(index) + ".in");
  }
}

Json Snapshot::describe(std::size_t index, const Argument& argument) {
  using spool::ArgumentKind;
  if (const auto* value = std::get_if<Value>(&argument))
    return {{"kind", ArgumentKind::value},
            {"bytes", std::vector<std::uint8_t>(value->bytes.begin(), value->bytes.end())}};
  if (const auto* local = std::get_if<LocalMemory>(&argument))
    return {{"kind", ArgumentKind::local_memory}, {"size", local->size}};
  if (const auto* sampler = std::get_if<Sampler>(&argument))
    return {{"kind", ArgumentKind::sampler},
            {"normalized", sampler->normalized},
            {"addressing", sampler->addressing},
            {"filter", sampler->filter}};
  const auto* memory = std::get_if<Memory>(&argument);
  if (memory == nullptr)
    throw NotSaved("one of its arguments was set by an extension that clsweep does not know");
  const Contents own{memory->handle};
  Json entry = own.description();
  for (const auto& [earlier, other] : distinct_) {
    if (own.is_same(other)) {
      entry["owner"] = earlier;
      return entry;
    }
    if (own.overlaps(other))
      overlapping_.insert({index, earlier});
  }
  distinct_.emplace(index, own);
  entry["owner"] = index;
  return entry;
}

Data Snapshot::data_of(std::size_t index) const {
  const Contents& contents = distinct_.at(index);
  return {contents.size(), [this, &contents](const auto& take) { contents.read(queue_, waiting_, take); }};
}

Store::Shared Snapshot::stored(std::size_t index) const {
  const Store::Shared known = store_.find(data_of(index));
  return known ? known : store_.add(data_of(index));
}

// A file system with no hard links gets a copy.
void Snapshot::link(const StoredData& data, const std::string& file) {
  std::error_code error;
  std::filesystem::create_hard_link(data.file(), folder_.path() / file, error);
  if (!error)
    return;
  folder_.reserve(data.size);
  if (std::filesystem::copy_file(data.file(), folder_.path() / file, error); error)
    throw NotSaved("its data could not be written: " + error.message());
}

void Snapshot::complete(std::uint64_t nanoseconds) {
  for (const auto& [index, input] : inputs_) {
    const Store::Shared output = stored(index);
    if (output->whole == input->whole)
      continue;
    if (overlapping_.contains(index))
      throw NotSaved("it writes memory that another of its arguments overlaps");
    link(*outputs_.emplace_back(output), std::to_string(index) + ".out");
  }
  description_["overlapping"] = overlapping_;
  description_["nanoseconds"] = nanoseconds;
  folder_.append(spool::call_file, json_text(description_));
}

}  // namespace clsweep::preload
