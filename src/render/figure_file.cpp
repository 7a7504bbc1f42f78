#include "render/figure_file.hpp"

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "render/gnuplot.hpp"
#include "render/html.hpp"

namespace clsweep {
namespace {

// Nothing for a script.
std::optional<ImageFormat> image_format_of(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  const auto format = from_name<ImageFormat>(extension.substr(extension.empty() ? 0 : 1));
  if (!format && !equal_ignoring_case(extension, ".gp"))
    throw InputError(fmt::format(
        "cannot tell the image format of {}: end the name in .svg, .png, .pdf or .gp", path.string()));
  return format;
}

std::filesystem::path script_path_of(const std::filesystem::path& path) {
  return image_format_of(path) ? std::filesystem::path{path}.replace_extension(".gp") : path;
}

// A script that was asked for by name makes an SVG.
std::string scripted_image_name(const std::filesystem::path& path) {
  return image_format_of(path) ? path.filename().string() : path.stem().string() + ".svg";
}

}  // namespace

void prepare_figure(const std::filesystem::path& path, Overwrite overwrite) {
  image_format_of(path);
  prepare_output(path, overwrite);
}

FigureFile write_figure(const Figure& figure, const std::filesystem::path& path, Overwrite overwrite) {
  prepare_figure(path, overwrite);
  const auto format = image_format_of(path);
  if (!is_legible(figure))
    throw InputError(
        "there are too many panels or curves for one figure to be read; choose with --device, or give fewer "
        "files");
  if (format == ImageFormat::svg) {
    replace_file(path, svg_image(figure).str());
    return FigureFile::image;
  }
  const auto drawn = format ? os::run_process({"gnuplot", "--default-settings"},
                                              gnuplot_script(figure, *format, std::nullopt))
                            : std::nullopt;
  if (!drawn) {
    if (format)
      prepare_unnamed_output(script_path_of(path), overwrite);
    replace_file(script_path_of(path),
                 gnuplot_script(figure, format.value_or(ImageFormat::svg), scripted_image_name(path)));
    return FigureFile::script;
  }
  if (!drawn->succeeded || drawn->output.empty())
    throw InputError(
        fmt::format("gnuplot could not draw {} ({}). It must be 5.2 or later, with cairo for PNG and PDF; "
                    "a name that ends in .gp saves the script instead",
                    path.string(), split(trimmed(drawn->errors), "\n").back()));
  replace_file(path, drawn->output);
  return FigureFile::image;
}

void save_figure(const Figure& figure, const std::filesystem::path& path, Overwrite overwrite) {
  if (write_figure(figure, path, overwrite) == FigureFile::image) {
    notice("Wrote " + path.string());
    return;
  }
  const std::filesystem::path script = script_path_of(path);
  const std::string how = fmt::format(
      "`{}gnuplot {}` makes {}",
      script.has_parent_path() ? fmt::format("cd {} && ", shell_word(script.parent_path().string())) : "",
      shell_word(script.filename().string()), scripted_image_name(path));
  if (script == path)
    notice(fmt::format("Wrote {}; {}", script.string(), how));
  else
    warn(fmt::format(
        "gnuplot is not installed ({}), so the figure was saved as the script {}. Where there is gnuplot, {}",
        os::this_system().where_gnuplot_is, script.string(), how));
}

}  // namespace clsweep
