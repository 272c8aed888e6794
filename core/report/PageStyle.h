#ifndef PIPELINE_RUN_CORE_REPORT_PAGESTYLE_H
#define PIPELINE_RUN_CORE_REPORT_PAGESTYLE_H

namespace pipeline_run {

/// The style sheet of the HTML report. A bar sets `--hue` and `--shade`.
inline constexpr char pageStyle[] = R"css(
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f4f5f7; --rule: #d9dce1; --text: #1c2026;
  --faint: #5a626e; --good: #116329; --bad: #b3202c; --warn: #855b00;
  --added: #e0f8e5; --removed: #ffe9e8;
  --saturation: 62%; --lightness: 78%; --shading: -30%;
  --mono: ui-monospace, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --panel: #1e232a; --rule: #363d47; --text: #e4e8ee;
    --faint: #9ba5b2; --good: #6fdd8b; --bad: #ff9088; --warn: #e8bd55;
    --added: #16301f; --removed: #3b1d20;
    --saturation: 42%; --lightness: 36%; --shading: 28%;
  }
}
* { box-sizing: border-box }
body {
  max-width: 84rem; margin: 0 auto; padding: 1.2rem 1.5rem 3rem;
  background: var(--page); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
h1 { margin: 0; font-size: 1.4rem; overflow-wrap: anywhere }
h2 { margin: 1.4rem 0 .5rem; font-size: 1.05rem }
p { margin: .4rem 0; color: var(--faint); overflow-wrap: anywhere }
a { color: inherit; text-decoration: none }
small { color: var(--faint); font-size: inherit; font-weight: normal }
pre {
  margin: .4rem 0; padding: .5rem; overflow-x: auto;
  background: var(--panel); font: 12px/1.5 var(--mono);
}
.good { color: var(--good) }
.bad { color: var(--bad) }
pre.error { border-left: 3px solid var(--bad) }
pre.warning { border-left: 3px solid var(--warn) }

.lane { display: flex; margin-bottom: 2px; font-size: 12px; line-height: 22px }
.lane > small { width: 4rem }
.lane > div { position: relative; flex: 1; background: var(--panel) }
.lane a, .mix i, .legend i {
  background: hsl(var(--hue) var(--saturation)
                  calc(var(--lightness) + var(--shade) * var(--shading)));
}
.lane a {
  position: absolute; min-width: 2px; height: 100%; text-indent: 4px;
  overflow: hidden; white-space: nowrap; text-overflow: ellipsis;
  box-shadow: -1px 0 var(--page); container-type: inline-size;
}
@container (max-width: 30px) { .lane a span { display: none } }
.lane a.failed { background: var(--bad); color: var(--page) }
.lane a[href]:hover { outline: 2px solid var(--text); z-index: 1 }
.axis { display: flex; justify-content: space-between; margin: 0 0 0 4rem }

.legend span { display: inline-block; margin-right: .9rem }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .3em }
summary, .head {
  display: grid; gap: .7rem; align-items: center; padding: .15rem 0;
  grid-template-columns: .6rem 2rem minmax(6rem, 3fr) 5rem 4.5rem 2fr 8.5rem;
}
summary { cursor: pointer }
summary:hover { background: var(--panel) }
summary::before, .head::before { content: ""; color: var(--faint) }
summary::before { content: "▸" }
[open] > summary::before { content: "▾" }
summary > *, .head > * { overflow: hidden; white-space: nowrap; text-align: right }
summary > .name, .head > .name { text-align: left; text-overflow: ellipsis }
details { border-top: 1px solid var(--rule) }
details > div { padding: 0 0 .4rem 1.3rem; scroll-margin-top: 4rem }
.head, .idle summary { color: var(--faint) }
.name small { margin-left: .5rem; font-size: 12px; font-style: italic }
.picked .name { padding-left: 1.2rem }
.mix { display: flex; height: .9rem }
.mix i { box-shadow: -1px 0 var(--page) }
.diff { display: grid; max-height: 80vh }
.diff > * { min-width: max-content; text-decoration: none }
.diff ins { background: var(--added) }
.diff del { background: var(--removed) }
.diff small { font-style: italic }

.scroll { max-height: 90vh; overflow: auto }
table { border-collapse: collapse }
th, td {
  padding: .15rem .6rem; border-bottom: 1px solid var(--rule);
  text-align: right; white-space: nowrap;
}
thead th { position: sticky; top: 0; background: var(--page) }
th:first-child { text-align: left }
tbody th { font-weight: normal }
td.rose { background: var(--added) }
td.fell { background: var(--removed) }
)css";

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_PAGESTYLE_H
