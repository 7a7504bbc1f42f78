#include <algorithm>

#include "render/html.hpp"
#include "studies/offload/views.hpp"

namespace clsweep::offload {
namespace {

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
