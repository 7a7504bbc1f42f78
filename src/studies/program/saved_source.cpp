#include "studies/program/saved_source.hpp"

#include <fstream>
#include <sstream>

#include "base/files.hpp"
#include "intercept/spool.hpp"

namespace clsweep::capture {

DescribedSource source_of(const SavedCall& call) {
  const Json build = Json::parse(std::ifstream{call.folder / spool::call_file});
  const std::string options = build.at("options");
  const std::filesystem::path directory = build.at("directory").get<std::string>();
  DescribedSource kernel = described_source(
      {(directory / (call.entry + ".cl")).string(), read_file(call.folder / spool::source_file, MiB * 64)},
      {.entry = call.entry,
       .captured = CapturedLaunch{{1, 1, 1}},
       .options = options,
       .bytes_are_estimated = true});
  kernel.file_name = call.entry + ".cl";
  if (call.offset != Grid{})
    kernel.offset.assign(call.offset.begin(),
                         call.offset.begin() + (std::ranges::find(call.global, 0U) - call.global.begin()));
  kernel.place.file_name = "its descriptor";
  std::vector<std::string> kept;
  std::istringstream words{options};
  for (std::string word; words >> word;) {
    if (word == "-I")
      words >> word;
    else if (!word.starts_with("-I"))
      kept.push_back(word);
  }
  kernel.options = join(kept, " ");
  return kernel;
}

}  // namespace clsweep::capture
