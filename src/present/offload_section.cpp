#include "present/offload_section.hpp"

#include <algorithm>

#include "present/html_table.hpp"
#include "present/offload_figures.hpp"
#include "present/offload_tables.hpp"
#include "present/svg.hpp"

namespace clsweep::present {
namespace {

Html offload_block_html(const OffloadBlock& block) {
  Html html = markup("<p><strong>{}</strong></p>", block.title);
  html += html_table(block.table);
  for (const std::string& text : block.paragraphs)
    html += paragraph(text);
  return html;
}

Html offload_finding_html(const offload::Finding& finding) {
  Html html = subheading(offload_heading(finding.study));
  if (!finding.conclusion)
    return html += paragraph(offload_failure_text(finding.study));
  std::vector<OffloadBlock> blocks = offload_blocks(finding.study, *finding.conclusion);
  html += offload_block_html(blocks.back());
  blocks.pop_back();
  if (!finding.conclusion->advice.empty())
    html += bullet_list(finding.conclusion->advice);
  Html details;
  for (const OffloadBlock& block : blocks)
    details += offload_block_html(block);
  return html += folded("The measurements and the real run", details);
}

}  // namespace

Section offload_section(std::span<const offload::Finding> findings) {
  Section section{.title = "Is offloading worth it?"};
  for (const offload::Finding& finding : findings)
    section.body += offload_finding_html(finding);
  if (std::ranges::any_of(findings, [](const offload::Finding& one) { return one.conclusion.has_value(); })) {
    section.body += inline_figure(offload_time_figure(findings));
    section.body += inline_figure(offload_break_even_figure(findings));
  }
  return section;
}

}  // namespace clsweep::present
