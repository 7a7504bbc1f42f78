// A program's part of the report.

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/lists.hpp"
#include "studies/program/excerpt.hpp"
#include "studies/program/views.hpp"
#include "studies/program/words.hpp"
#include "views/text/diagnosis.hpp"

namespace clsweep::capture {
namespace {

Html figure_of(ProgramFigure kind, const Profile& profile) {
  const Figure figure = program_figure(kind, {&profile, 1});
  return figure.panels.empty() ? Html{} : inline_figure(figure);
}

Html paragraph_if_any(const std::string& text) {
  return text.empty() ? Html{} : paragraph(text);
}

Html advice_cards(const Profile& profile, const Ranking& ranking, std::span<const Saving> savings) {
  Html cards;
  for (const Saving& saving : savings) {
    const AdviceWords words = advice_words(profile, ranking, saving);
    cards += markup(
        "<li><b>{}</b> <em>{}</em><p>{}</p><p>{}</p>{}</li>\n", words.title, words.saving, words.evidence,
        words.change,
        words.call_site.empty() ? Html{} : markup("<p>Called from <code>{}</code></p>", words.call_site));
  }
  return savings.empty() ? cards : markup("<ol class=\"advice\">\n{}</ol>\n", cards);
}

Section advice_section(const Profile& profile, const Ranking& ranking) {
  Html body;
  if (profile.time) {
    body = paragraph(run_sentence(*profile.time));
    for (const std::string& caution : account_cautions(*profile.time))
      body += warning_box(caution);
    body += figure_of(ProgramFigure::account, profile);
  }
  body += advice_cards(profile, ranking, ranking.advice);
  body += paragraph_if_any(outcome_text(profile, ranking));
  if (!ranking.if_folded.empty())
    body += markup("{}{}", paragraph(if_folded_heading), advice_cards(profile, ranking, ranking.if_folded));
  return {"What to do", body};
}

Section time_section(const Profile& profile, const ProgramTime& time) {
  Html body = html_table(account_table(time),
                         "Each instant goes to one activity, and to the device's before the host's.");
  body += figure_of(ProgramFigure::timeline, profile);
  body += paragraph(
      fmt::format("For single calls, open the folder's {} in Perfetto (ui.perfetto.dev).", trace_file));
  return {"Time", body};
}

std::string access_remark(const AccessRow& access, const Diagnosis& found) {
  constexpr std::array kinds{"load from", "store to", "atomic on"};
  const std::string which =
      fmt::format("The {} '{}'", kinds.at(static_cast<std::size_t>(access.kind.value_or(RequestKind::load))),
                  access.array);
  if (!found.blamed_sectors)
    return which + " wastes the most.";
  return fmt::format("{} touches {:.3g} sectors a request, where {:.3g} would do.", which,
                     access.sectors_per_request.value_or(0), std::max(access.needed_sectors(), 1.0));
}

Html source_listing(const Excerpt& excerpt, const Diagnosis& found) {
  constexpr std::size_t most_remarks = 4;
  Html listing;
  for (std::string file; const auto& run : excerpt) {
    listing += markup("<div class=\"gap\">{}</div>\n",
                      std::exchange(file, run.front().file) == run.front().file ? "..." : run.front().file);
    for (const ExcerptLine& line : run) {
      Html remarks;
      for (const AccessRow& access : std::span{line.costly}.first(std::min(line.costly.size(), most_remarks)))
        remarks += markup("<small>{}</small>", access_remark(access, found));
      listing +=
          markup("<div{}><i>{}</i><code>{}</code>{}</div>\n",
                 line.costly.empty() ? Html{} : markup(" class=\"costly\""), line.number, line.text, remarks);
    }
  }
  return excerpt.empty() ? listing : markup("<div class=\"source\">\n{}</div>\n", listing);
}

Html accesses_table(std::vector<AccessRow> accesses) {
  constexpr std::size_t most_rows = 24;
  const std::string caption = fmt::format(
      "A request is one access by neighbouring work-items, which a GPU serves together in sectors of 32 "
      "bytes.{}",
      accesses.size() > most_rows
          ? fmt::format(" These touch the most; {} has all {}.", accesses_name, accesses.size())
          : "");
  std::ranges::stable_sort(accesses, std::greater{}, [](const AccessRow& access) {
    return static_cast<double>(access.requests.value_or(0)) * access.sectors_per_request.value_or(0);
  });
  accesses.resize(std::min(accesses.size(), most_rows));
  Table table;
  for (const AccessRow& access : accesses) {
    const auto sectors = [&](double count) {
      return access.sectors_per_request ? fmt::format("{:.1f}", count) : "";
    };
    table.add({{"access", clipped(access.source), Align::left},
               {"line", access.line},
               {"kind", access.kind ? name(*access.kind) : "", Align::left},
               {"requests", access.requests},
               {"sectors a\nrequest", sectors(access.sectors_per_request.value_or(0))},
               {"sectors\nneeded", sectors(std::max(access.needed_sectors(), 1.0))},
               {"bytes", access.bytes}});
  }
  return table.rows.empty() ? Html{} : folded("Its accesses", html_table(table, caption));
}

// Open if one of its lines is to blame for much time.
Html kernel_fold(const Profile& profile, const Ranking& ranking, const std::string& label,
                 const KernelRow& row, bool& holds_source) {
  std::vector<AccessRow> accesses = profile.accesses;
  std::erase_if(accesses, [&](const AccessRow& access) { return access.kernel_file != row.file; });
  const Excerpt excerpt = excerpt_of(saved_text(profile, row), row, accesses);
  holds_source = holds_source || !excerpt.empty() || !accesses.empty();
  const Html body = markup("{}{}{}", paragraph_if_any(kernel_details(row, ranking)),
                           source_listing(excerpt, row.diagnosis), accesses_table(accesses));
  if (body.str().empty())
    return {};
  const std::string limit = limit_words(row.diagnosis.limit.value_or(Limit::unknown));
  constexpr double heavy = 0.2;
  const bool is_heavy =
      ranking.lists(row, KernelChange::access) || row.time() > device_time(profile.kernels) * heavy;
  return folded(label + (limit.empty() ? "" : ": " + limit), body,
                is_heavy && row.diagnosis.blames_an_access() ? Disclosure::open : Disclosure::closed);
}

Section kernels_section(const Profile& profile, const Ranking& ranking, bool& holds_source) {
  const std::vector<ListedKernel> shown = shown_kernels(profile.kernels);
  Html body = paragraph(kernels_overview(profile.kernels, shown.size()) + ".");
  body += html_table(kernels_table(profile.kernels), kernels_caption(profile.kernels));
  const Html ceilings = figure_of(ProgramFigure::ceiling, profile);
  body += ceilings.str().empty() && shown.size() > 1 ? figure_of(ProgramFigure::kernels, profile) : ceilings;
  for (const ListedKernel& kernel : shown)
    for (const KernelRow& row : kernel.rows)
      if (!row.file.empty() || !row.note.empty())
        body += kernel_fold(profile, ranking, kernel.label, row, holds_source);
  return {"Kernels", body};
}

Html repeating(const Profile& profile, const Ranking& ranking) {
  const std::string command = profile.time ? profile.time->program.command : "";
  const auto saved =
      std::ranges::count_if(profile.kernels, [](const KernelRow& row) { return !row.file.empty(); });
  constexpr std::ptrdiff_t saved_by_default = 5;
  Html html = markup("<pre>clsweep profile{} -- {}</pre>\n",
                     saved > saved_by_default ? fmt::format(" --top {}", saved) : "",
                     command.empty() ? "PROGRAM" : command);
  const std::string folder = profile.is_anonymous ? "" : profile.folder.filename().string();
  const bool is_named = !folder.empty() && folder != "." && folder != "..";
  if (const auto [purpose, commands] = proving_words(profile, ranking, is_named ? folder : "DIR");
      !commands.empty())
    html += markup("{}<pre>{}</pre>\n", paragraph(purpose), join(commands, "\n"));
  std::set<Origin> origins;
  for (const KernelRow& row : profile.kernels)
    origins.insert(*row.stamp.origin);
  const Stamp& stamp = profile.time ? profile.time->program.stamp : profile.kernels.front().stamp;
  Html facts;
  const auto add = [&](std::string_view term, const std::string& text) {
    facts += text.empty() ? Html{} : markup("<dt>{}</dt><dd>{}</dd>\n", term, text);
  };
  for (const Origin& origin : origins) {
    add("Device", origin.source.device);
    add("Platform", origin.platform);
    add("Driver", origin.driver);
  }
  add("Host", stamp.source().host);
  add("Measured", stamp.time);
  return markup("{}<dl>\n{}</dl>\n", html, facts);
}

std::string name_of(const Profile& profile, std::size_t number) {
  return profile.time && !profile.time->program.name.empty() ? profile.time->program.name
                                                             : fmt::format("Program {}", number);
}

std::string page_title(std::span<const Profile> profiles) {
  std::set<std::string> names;
  std::set<std::string> devices;
  for (const Profile& profile : profiles) {
    names.insert(profile.time && !profile.time->program.name.empty() ? profile.time->program.name
                                                                     : "A program");
    for (const KernelRow& row : profile.kernels)
      devices.insert(row.stamp.source().device);
  }
  return listed({names.begin(), names.end()}) +
         (devices.empty() ? "" : " on " + listed({devices.begin(), devices.end()}));
}

}  // namespace

StudyPage programs_page(Inputs files, SeriesSpan /*sweeps*/, Privacy privacy) {
  std::vector<Profile> profiles = profiles_in(files);
  if (privacy == Privacy::anonymous)
    profiles = vector_of(profiles, anonymous);
  StudyPage page{.title = page_title(profiles)};
  Html runs;
  for (std::size_t number = 1; const Profile& profile : profiles) {
    const Ranking ranking = ranked_advice(profile);
    std::vector<Section> sections{advice_section(profile, ranking)};
    if (profile.time)
      sections.push_back(time_section(profile, *profile.time));
    if (!profile.kernels.empty())
      sections.push_back(kernels_section(profile, ranking, page.is_private));
    if (profiles.size() > 1) {
      const std::string program = name_of(profile, number++);
      for (Section& section : sections)
        section.title = fmt::format("{}: {}", program, section.title);
      runs += subheading(program);
    }
    page.is_private = page.is_private || (profile.time && !profile.time->program.command.empty());
    append_to(page.sections, sections);
    runs += repeating(profile, ranking);
  }
  page.runs = runs;
  return page;
}

}  // namespace clsweep::capture
