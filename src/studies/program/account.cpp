#include "studies/program/account.hpp"

#include <algorithm>

namespace clsweep::capture {

Account::Account(spool::Nanoseconds began, std::size_t held_back)
    : began_(began), held_back_(held_back), clocks_(began) {}

Span Account::span_of(const spool::Record& record, spool::Nanoseconds start, spool::Nanoseconds end) const {
  return {static_cast<Instant>(start - began_), static_cast<Instant>(end - began_), record};
}

void Account::count(const spool::Record& call) {
  to_be_timed_ += call.is_timed ? 1U : 0U;
  tiny_transfers_ += call.command && !call.is_timed ? 1U : 0U;
  AccountRow& own = rows_[call.activity];
  own.calls += call.is_counted ? 1U : 0U;
  own.busy_seconds += seconds_of(static_cast<Instant>(call.end - call.start));
  rows_[call.command.value_or(call.activity)].bytes.value += call.bytes;
  if (call.command)
    ++rows_[*call.command].calls;
}

void Account::add(const spool::Record& record) {
  if (is_on_device(record.activity)) {
    const Span span = clocks_.place(record);
    ++timed_;
    device_times_[record.device] += span.end - span.start;
    if (record.has_rate) {
      rows_[record.activity].busy_seconds += seconds_of(span.end - span.start);
      timed_bytes_[record.activity].value += record.bytes;
    }
    return hold(span);
  }
  count(record);
  waste_.hear(record);
  const spool::Record ours{.track = record.track, .process = record.process, .activity = Activity::clsweep};
  hold(span_of(ours, record.entered, record.start));
  hold(span_of(record, record.start, record.end));
  hold(span_of(ours, record.end, record.left));
}

void Account::add_unfinished(const spool::Record& record) {
  spool::Record call = record;
  if (is_on_device(record.activity)) {
    hold(span_of(record, record.start, record.end));
    call.activity = Activity::latency;
  }
  hold(span_of(call, record.start, record.end));
}

void Account::hold(Span span) {
  span.start = std::max<Instant>(span.start, 0);
  if (span.end < span.start)
    return;
  if (free_.empty()) {
    free_.push_back(held_.size());
    held_.emplace_back();
  }
  held_[free_.back()] = span;
  turns_.emplace(span.start, free_.back());
  free_.pop_back();
  if (turns_.size() > held_back_)
    open_earliest();
}

void Account::open_earliest() {
  Span span = held_[free_.emplace_back(turns_.top().second)];
  turns_.pop();
  span.end = std::min(span.end, end_);
  if (span.start > span.end)
    return;
  trace_.add(span);
  advance_to(span.start);
  waste_.open(span);
  const Activity activity = span.record.activity;
  bins_.correct(span.start, std::min(span.end, now_), activity);
  if (!is_on_device(activity))
    host_bins_.correct(span.start, std::min(span.end, now_), activity);
  if (span.end > now_)
    active_.push_back(span);
}

void Account::advance_to(Instant instant) {
  while (now_ < instant) {
    Instant next = instant;
    Activity first = Activity::host;
    Activity first_on_host = Activity::host;
    for (const Span& span : active_) {
      next = std::min(next, span.end);
      first = std::min(first, span.record.activity);
      if (!is_on_device(span.record.activity))
        first_on_host = std::min(first_on_host, span.record.activity);
    }
    for (const Span& span : active_)
      if (first == Activity::latency && span.record.is_timed)
        exposed_commands_ += seconds_of(next - now_) / seconds_of(span.end - span.start);
    bins_.add(now_, next, first);
    host_bins_.add(now_, next, first_on_host);
    waste_.pass(seconds_of(next - now_), first, active_);
    now_ = next;
    for (const Span& span : active_)
      if (span.end == now_)
        waste_.close(span);
    std::erase_if(active_, [&](const Span& span) { return span.end == now_; });
  }
}

void Account::finish(spool::Nanoseconds ended) {
  end_ = std::max(now_, static_cast<Instant>(ended - began_));
  while (!turns_.empty())
    open_earliest();
  advance_to(end_);
}

std::uint32_t Account::busiest_device() const {
  const auto found =
      std::ranges::max_element(device_times_, {}, [](const auto& entry) { return entry.second; });
  return found != device_times_.end() ? found->first : 0;
}

Seconds Account::cost_of(const TimingCost& timing) const {
  return timing.command * exposed_commands_ + timing.transfer * tiny_transfers_;
}

ProgramTime Account::time(DeviceTimes times, const TimingCost& timing) const {
  const bool is_trusted = times == DeviceTimes::trusted;
  ProgramTime time{{.wall_seconds = seconds_of(now_),
                    .untimed_commands = to_be_timed_ - (is_trusted ? std::min(timed_, to_be_timed_) : 0),
                    .trace_cut_at = trace_.cut_at()}};
  ByName<Activity, AccountRow> rows = rows_;
  // With what the device's work hides, which no faster kernel would save.
  rows[Activity::host].busy_seconds = host_bins_.slices(1, now_).front()[Activity::host];
  std::vector<TimeByActivity> slices = (is_trusted ? bins_ : host_bins_).slices(slice_count, now_);
  Seconds latency{};
  for (const TimeByActivity& slice : slices)
    latency += slice[Activity::latency];
  const double ours = latency > cost_of(timing) ? cost_of(timing) / latency : 1;
  for (TimeByActivity& slice : slices) {
    slice[Activity::clsweep] += slice[Activity::latency] * ours;
    slice[Activity::latency] *= 1 - ours;
  }
  const Seconds width = seconds_of(now_) / slice_count;
  for (std::size_t i = 0; i < slices.size(); ++i)
    for (const Activity activity : values_of<Activity>()) {
      rows[activity].seconds += slices[i][activity];
      if (slices[i][activity] > Seconds{})
        time.slices.push_back({{}, width * i, width * (i + 1), activity, slices[i][activity]});
    }
  for (const Activity activity : values_of<Activity>()) {
    AccountRow& row = time.account.emplace_back(rows[activity]);
    row.activity = activity;
    if (!is_on_device(activity))
      continue;
    row.untimed_bytes = row.bytes - (is_trusted ? std::min(row.bytes, timed_bytes_[activity]) : Bytes{});
    row.busy_seconds = is_trusted ? row.busy_seconds : Seconds{};
  }
  return time;
}

}  // namespace clsweep::capture
