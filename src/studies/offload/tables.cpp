#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/text.hpp"
#include "render/html.hpp"
#include "render/table.hpp"
#include "studies/offload/model.hpp"
#include "studies/offload/study.hpp"

namespace clsweep::offload {
namespace {

// A table with a title, and paragraphs that follow it.
struct Block {
  std::string title;
  Table table;
  std::vector<std::string> paragraphs;
};

constexpr ByName<Phase, std::string_view> phase_titles{
    {"Platforms", "Context", "Build, cached", "Allocate", "First touch", "Upload", "Launch and wait",
     "Kernel", "Reduce and read", "Download", "Release", "Shut down"}};

std::string time_or_blank(Seconds time) {
  return time.count() == 0 ? "" : describe(time);
}

// Upwards, so that the figure given does break even.
std::uint64_t two_leading_digits(std::uint64_t number) {
  return number < 100 ? number : 10 * two_leading_digits(divide_up(number, 10));
}

Block transfer_block(const Survey& survey) {
  Block block{.title = "Transfers in GB/s, each proved to have arrived", .table = {{{"Size"}}}};
  for (const auto memory : values_of<HostMemory>())
    for (const auto direction : values_of<Direction>())
      block.table.headings.push_back({fmt::format("{}\n{}", name(memory), name(direction))});
  std::map<Bytes, TableRow> rows;
  for (const Transfer& transfer : survey.transfers) {
    TableRow& row = rows[transfer.size];
    row.resize(block.table.headings.size());
    row.front() = transfer.size;
    row.at(1 + 2 * static_cast<std::size_t>(transfer.memory) + static_cast<std::size_t>(transfer.direction)) =
        transfer.rate() ? fmt::format("{:.2f}", transfer.rate()->value) : describe(transfer.time);
    if (!transfer.rate())
      block.paragraphs = {"Shared memory is handed over without a copy, so it has a time and no rate."};
  }
  for (auto& [size, row] : rows)
    block.table.rows.push_back(std::move(row));
  return block;
}

Block reduction_block(const ReductionCosts& costs) {
  const auto iteration = [&](Scheme scheme) { return costs.iteration[scheme]; };
  return {
      "An iteration, with the largest change read back",
      {{{"First pass", Align::left}, {"Second pass\non the device"}, {"Second pass\non the host"}},
       {{"Fused, buffers swapped", iteration(Scheme::fused_device), iteration(Scheme::fused_host)},
        {"Stencil, then difference and copy", iteration(Scheme::split_device),
         iteration(Scheme::split_host)}}},
      {fmt::format("Alone, the second pass on the device takes {} and the read of its scalar {}; reading and "
                   "reducing the groups' maxima on the host takes {}.",
                   describe(costs.steps[ReductionStep::second_pass]),
                   describe(costs.steps[ReductionStep::read_scalar]),
                   describe(costs.steps[ReductionStep::read_partials]))}};
}

std::string real_run_text(const Survey& survey, const Conclusion& conclusion) {
  const Comparison& comparison = *conclusion.comparison;
  const std::size_t runs = survey.real_runs.size();
  return fmt::format(
      "Real run ({}; {}): {}, against a prediction of {} ({:+.1f}%). Its kernel time is that of the whole "
      "calls. "
      "Device and host results agree.",
      lower_case(title_of(survey.job.way)),
      runs == 1 ? "a new process" : fmt::format("the median of {} new processes", runs),
      describe(total(comparison.real)), describe(total(conclusion.verdicts[survey.job.way].predicted)),
      100 * comparison.error.value);
}

Block time_block(const Survey& survey, const Conclusion& conclusion) {
  Block block{.title = "Where the time goes",
              .table = {{{"Phase", Align::left},
                         {"Each"},
                         {"Paid\nper", Align::left},
                         {"Copy on\nevery call"},
                         {"Copy\nonce"},
                         {"Already on\nthe device"},
                         {"Real\nrun"}}}};
  const PhaseTimes real = conclusion.comparison ? conclusion.comparison->real : PhaseTimes{};
  for (const Phase phase : values_of<Phase>()) {
    if (phase == Phase::reduction && !survey.reduction)
      continue;
    const Seconds each =
        (paid_per(phase) == PaidPer::process ? survey.startup : conclusion.costs.device)[phase];
    TableRow row{phase_titles[phase], each, name(paid_per(phase))};
    for (const Verdict& verdict : conclusion.verdicts.values)
      row.emplace_back(time_or_blank(verdict.predicted[phase]));
    row.emplace_back(time_or_blank(real[phase]));
    block.table.rows.push_back(std::move(row));
  }
  TableRow totals{"Total", "", ""};
  for (const Verdict& verdict : conclusion.verdicts.values)
    totals.emplace_back(total(verdict.predicted));
  totals.emplace_back(time_or_blank(total(real)));
  block.table.rows.push_back(std::move(totals));

  block.paragraphs.push_back(fmt::format(
      "A trip takes the data to the device and back, from pageable memory. A cold build takes {}.",
      describe(survey.cold_build)));
  block.paragraphs.push_back(fmt::format(
      "Native code on the host: {} on all cores ({}) and {} on one{}.", describe(conclusion.all_cores),
      counted(survey.host_threads, "thread"), describe(conclusion.one_core),
      survey.job.repeats.value == 1
          ? ""
          : fmt::format(", extrapolated from calls of {} and {}", describe(conclusion.costs.all_cores),
                        describe(survey.one_core))));
  if (baseline_is_one_core(survey) && survey.host_threads > 1)
    block.paragraphs.emplace_back(
        "One core was faster than all, so its time stands for theirs: the job is small, or the machine "
        "busy.");
  if (conclusion.comparison)
    block.paragraphs.push_back(real_run_text(survey, conclusion));
  return block;
}

Block verdict_block(const Survey& survey, const Conclusion& conclusion) {
  Block block{.title = "Break-even against all cores, and verdict",
              .table = {{{"Way of working", Align::left},
                         {"Elements,\nat " + calls_text(survey.job.repeats)},
                         {"Calls,\nat this size"}}}};
  for (const Verdict& verdict : conclusion.verdicts.values) {
    block.table.rows.push_back({title_of(verdict.way), break_even_text(verdict.break_even_size),
                                break_even_text(verdict.break_even_repeats)});
    block.paragraphs.push_back(fmt::format("{}. {}", title_of(verdict.way), verdict.sentence));
  }
  return block;
}

std::string offload_heading(const Survey& survey) {
  return fmt::format("{}, on {}", job_text(survey.job), survey.stamp.source().device);
}

std::string failure_text(const Survey& survey) {
  return fmt::format("No figures ({}): {}.", name(survey.status), survey.note);
}

// From the details to the verdict.
std::vector<Block> blocks_of(const Survey& survey, const Conclusion& conclusion) {
  std::vector<Block> blocks{transfer_block(survey)};
  if (survey.reduction)
    blocks.push_back(reduction_block(*survey.reduction));
  blocks.push_back(time_block(survey, conclusion));
  blocks.push_back(verdict_block(survey, conclusion));
  return blocks;
}

Html block_html(const Block& block) {
  Html html = markup("<p><strong>{}</strong></p>", block.title);
  html += html_table(block.table);
  for (const std::string& text : block.paragraphs)
    html += paragraph(text);
  return html;
}

Html finding_html(const Finding& finding) {
  Html html = subheading(offload_heading(finding.survey));
  if (!finding.conclusion)
    return html += paragraph(failure_text(finding.survey));
  std::vector<Block> blocks = blocks_of(finding.survey, *finding.conclusion);
  html += block_html(blocks.back());
  blocks.pop_back();
  if (!finding.conclusion->advice.empty())
    html += bullet_list(finding.conclusion->advice);
  Html details;
  for (const Block& block : blocks)
    details += block_html(block);
  return html += folded("The measurements and the real run", details);
}

}  // namespace

std::string break_even_text(const std::optional<BreakEvenSize>& size) {
  if (!size)
    return "never";
  const std::string number = with_commas(two_leading_digits(size->elements.value));
  if (size->basis == Basis::more_than)
    return fmt::format("not up to {}; raise --measure-to", number);
  if (size->basis == Basis::at_most)
    return number + " or fewer";
  return size->basis == Basis::extrapolated ? number + ", extrapolated" : number;
}

std::string break_even_text(const std::optional<Repeats>& repeats) {
  return repeats ? with_commas(two_leading_digits(repeats->value)) : "never";
}

std::string offload_text(const Finding& finding) {
  std::string text = wrapped(offload_heading(finding.survey), "== ");
  if (!finding.conclusion)
    return text + wrapped(failure_text(finding.survey));
  for (const Block& block : blocks_of(finding.survey, *finding.conclusion)) {
    text += "\n" + wrapped(block.title) + table_text(block.table) + (block.paragraphs.empty() ? "" : "\n");
    for (const std::string& paragraph : block.paragraphs)
      text += wrapped(paragraph);
  }
  if (!finding.conclusion->advice.empty())
    text += "\nWhat to change\n";
  for (const std::string& advice : finding.conclusion->advice)
    text += wrapped(advice, "- ");
  return text;
}

Section offload_section(std::span<const Finding> findings) {
  Section section{.title = "Is offloading worth it?"};
  for (const Finding& finding : findings)
    section.body += finding_html(finding);
  if (std::ranges::any_of(findings, [](const Finding& one) { return one.conclusion.has_value(); })) {
    section.body += inline_figure(time_figure(findings));
    section.body += inline_figure(break_even_figure(findings));
  }
  return section;
}

}  // namespace clsweep::offload
