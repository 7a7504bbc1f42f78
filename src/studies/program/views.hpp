#pragma once
// A program's time, the advice on it and its kernels: for the terminal, JSON, figures and the page.

#include <array>
#include <string>
#include <string_view>

#include "studies/program/folder.hpp"
#include "views/report/study.hpp"

namespace clsweep::capture {

std::string profile_text(const Profile& profile);
std::string programs_text(Inputs files);

// A list with an entry for each row of kernels.csv, and the keys beside that list.
Json kernels_json(Inputs files);
Json programs_json(Inputs files);

enum class ProgramFigure { kernels, account, timeline, ceiling };
constexpr auto names_of(ProgramFigure) {
  return std::to_array<std::string_view>({"kernels", "account", "timeline", "ceiling"});
}

// It has a panel for each profile or device that has something to draw, and so may have none.
Figure program_figure(ProgramFigure kind, std::span<const Profile> profiles);
Figure programs_figure(std::string_view kind, Inputs files, const DeviceFilter& wanted);

StudyPage programs_page(Inputs files, SeriesSpan sweeps, Privacy privacy);

}  // namespace clsweep::capture
