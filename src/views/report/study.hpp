#pragma once

// How a study beside the sweep joins in: its command, its kinds of file, and what the reading commands show
// of such files. cli/studies.cpp lists the studies, and nothing else names one.

#include "analysis/curve/series.hpp"
#include "base/command.hpp"
#include "device/device_info.hpp"
#include "files/loader.hpp"
#include "render/figure.hpp"
#include "render/html.hpp"

namespace clsweep {

using Inputs = std::span<const Input>;
using DeviceFilter = std::function<bool(const DeviceKey&)>;

// A study's part of the report.
struct StudyPage {
  std::vector<Section> sections;
  std::optional<std::string> title;  // Of a page of its files alone, if the devices' names do not make one.
  std::optional<Html> runs;          // How to repeat them, in place of a description of each file.
  bool is_private = false;           // It holds a user's source or command line.
};

// Each view gets all of the files, of any kind.
struct Study {
  Command command;
  std::vector<FileKind> files;            // All go by the name of its command.
  std::string_view subject;               // Opens the title of a page of its files alone.
  std::vector<std::string_view> figures;  // Its values of `plot --kind`; the default first.
  // An InputError if there is nothing to draw.
  Figure (*figure)(std::string_view kind, Inputs, const DeviceFilter&);
  StudyPage (*page)(Inputs, SeriesSpan sweeps, Privacy);
  std::string (*text)(Inputs);
  Json (*json)(Inputs);                 // A list, under the name of its command.
  Json (*more_json)(Inputs) = nullptr;  // Further keys beside that one.
  // The figures that `compare` judges, as rates: each is a series of its own, by size.
  std::vector<Row> (*gated_rows)(Inputs);
};

using Studies = std::vector<Study>;

// The commands that read files. The list must outlive them.
Command analyze_command(const Studies& studies);
Command plot_command(const Studies& studies);
Command report_command(const Studies& studies);
Command compare_command(const Studies& studies);
Command recommend_command(const Studies& studies);
Command fleet_command(const Studies& studies);

}  // namespace clsweep
