#include "offload/section.hpp"

#include <algorithm>

#include "offload/figures.hpp"
#include "offload/tables.hpp"
#include "render/html.hpp"
#include "render/svg.hpp"

namespace clsweep::offload {
namespace {

Html offload_block_html(const OffloadBlock& block) {
  Html html = markup("<p><strong>{}</strong></p>", block.title);
  html += html_table(block.table);
  for (const std::string& text : block.paragraphs)
    html += paragraph(text);
  return html;
}

Html offload_finding_html(const Finding& finding) {
  Html html = subheading(offload_heading(finding.survey));
  if (!finding.conclusion)
    return html += paragraph(offload_failure_text(finding.survey));
  std::vector<OffloadBlock> blocks = offload_blocks(finding.survey, *finding.conclusion);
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

Section offload_section(std::span<const Finding> findings) {
  Section section{.title = "Is offloading worth it?"};
  for (const Finding& finding : findings)
    section.body += offload_finding_html(finding);
  if (std::ranges::any_of(findings, [](const Finding& one) { return one.conclusion.has_value(); })) {
    section.body += inline_figure(offload_time_figure(findings));
    section.body += inline_figure(offload_break_even_figure(findings));
  }
  return section;
}

}  // namespace clsweep::offload
