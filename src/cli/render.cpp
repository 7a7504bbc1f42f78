#include "cli/render.hpp"

#include <fmt/format.h>

#include "cli/console.hpp"
#include "core/errors.hpp"
#include "core/os.hpp"
#include "present/gnuplot.hpp"

namespace clsweep::cli {
namespace {

// Nothing for a script.
std::optional<present::ImageFormat> image_format_of(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  const auto format = from_name<present::ImageFormat>(extension.substr(extension.empty() ? 0 : 1));
  if (!format && !equal_ignoring_case(extension, ".gp"))
    throw InputError(fmt::format(
        "cannot tell the image format of {}: end the name in .svg, .png, .pdf or .gp", path.string()));
  return format;
}

// Returns the sentence that says how to render it.
std::string save_gnuplot_script(const present::Figure& figure, present::ImageFormat format,
                                const std::filesystem::path& path, record::Overwrite overwrite) {
  const std::string image = fmt::format("{}.{}", path.stem().string(), name(format));
  record::prepare_output(path, overwrite);
  record::replace_file(path, present::gnuplot_script(figure, format, image));
  const std::string folder =
      path.has_parent_path() ? fmt::format("cd {} && ", shell_word(path.parent_path().string())) : "";
  return fmt::format("`{}gnuplot {}` makes {}", folder, shell_word(path.filename().string()), image);
}

}  // namespace

void prepare_figure(const std::filesystem::path& path, record::Overwrite overwrite) {
  image_format_of(path);
  record::prepare_output(path, overwrite);
}

void save_figure(const present::Figure& figure, const std::filesystem::path& path,
                 record::Overwrite overwrite) {
  prepare_figure(path, overwrite);
  const auto format = image_format_of(path);
  if (!format) {
    notice(save_gnuplot_script(figure, present::ImageFormat::svg, path, overwrite));
    return;
  }
  const auto drawn = os::run_process({"gnuplot", "--default-settings"},
                                     present::gnuplot_script(figure, *format, std::nullopt));
  if (!drawn) {
    const auto script = std::filesystem::path{path}.replace_extension(".gp");
    const std::string how = save_gnuplot_script(figure, *format, script, overwrite);
    warn(fmt::format(
        "gnuplot is not installed (Debian: gnuplot-nox), so the figure was saved as the script {}. "
        "Where there is gnuplot, {}",
        script.string(), how));
    return;
  }
  if (!drawn->succeeded || drawn->output.empty()) {
    const std::vector<std::string> lines = split(trimmed(drawn->errors), "\n");
    throw InputError(
        fmt::format("gnuplot could not draw {} ({}). It must be 5.2 or later, with cairo for PNG and PDF; "
                    "a name that ends in .gp saves the script instead",
                    path.string(), lines.back()));
  }
  record::replace_file(path, drawn->output);
}

}  // namespace clsweep::cli
