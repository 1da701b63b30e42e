#pragma once

#include <string_view>

#include <artesian/support/config.hpp>

namespace artesian::detail::report {

// The colours c0 to c7 stay apart for readers with the common kinds of colour blindness.
inline constexpr std::string_view style_sheet = R"css(
:root{color-scheme:light dark;--paper:#fff;--ink:#1b2430;--soft:#596574;--rule:#e6eaef;
--edge:#aab3bf;--tint:#f3f5f8;--good:#17784c;--wary:#9a6200;--bad:#b92b22}
.c0{--c:#1769b5}.c1{--c:#e07b17}.c2{--c:#12936f}.c3{--c:#b9569b}
.c4{--c:#56b4e9}.c5{--c:#b8a000}.c6{--c:#7059c7}.c7{--c:#8a93a0}
.ink{--c:var(--ink)}.good{--c:var(--good)}.wary{--c:var(--wary)}.bad{--c:var(--bad)}
.m0{--c:#8c4a0a}.m1{--c:#c98836}.m2{--c:#ebcf9a}.m3{--c:#f1f1ee}
.m4{--c:#a3d5d3}.m5{--c:#3d9da3}.m6{--c:#075e6b}
.v0{--c:#6a55c2}.v1{--c:#0e8463}.v2{--c:#b04f92}.v3{--c:#8f7412}.v4{--c:#6b7583}.v5{--c:#b5541c}
*{box-sizing:border-box}
body{margin:0 auto;padding:28px 20px 60px;max-width:1180px;background:var(--paper);color:var(--ink);
font:15px/1.5 system-ui,-apple-system,"Segoe UI",Roboto,"Liberation Sans",Arial,sans-serif;
overflow-wrap:anywhere;print-color-adjust:exact}
h1{font-size:27px;line-height:1.2;margin:0 0 18px}
h2{font-size:20px;margin:38px 0 6px;padding-top:16px;border-top:1px solid var(--rule)}
h3{font-size:15px;margin:22px 0 4px}
p{margin:4px 0 10px;max-width:64em;color:var(--soft)}
nav,.legend{display:flex;flex-wrap:wrap;gap:3px 18px;margin:10px 0;font-size:13px}
nav{margin-top:20px;font-size:14px}
a,summary{color:var(--c);cursor:pointer}nav,summary{--c:#2878c4}a{text-decoration:none}
summary{margin:12px 0;font-size:14px}
.cards{display:grid;gap:16px;grid-template-columns:repeat(auto-fit,minmax(min(100%,380px),1fr))}
.card{background:var(--tint);border-left:4px solid var(--c);border-radius:4px;padding:14px 18px}
.card>strong{display:block;font-size:19px;line-height:1.3;color:var(--c);margin:2px 0 10px}
.card dl{display:flex;flex-wrap:wrap;gap:6px 26px;margin:0}
.card dt{font-size:12px;color:var(--soft)}.card dd{margin:0;font-size:18px;font-weight:600}
.card ul{margin:10px 0 0;padding-left:18px;font-size:14px;color:var(--soft)}
.alarm{color:var(--bad);font-weight:600}
.key i{display:inline-block;width:11px;height:11px;margin:0 6px -1px 0;border-radius:2px;
background:var(--c)}
.key .dots{border-radius:50%;width:8px;height:8px;margin-bottom:0}
.key .open{background:none;border:1.5px solid var(--c)}
.key .prior,.key .span{background:var(--rule);border:1px solid var(--edge)}
.key .span{background:var(--tint)}
.key .truth{width:0;background:none;border-left:2px dashed var(--ink);border-radius:0}
.table{overflow-x:auto;margin:10px 0;
background:linear-gradient(to left,var(--paper) 50%,transparent) right/40px no-repeat local,
linear-gradient(to left,var(--edge),transparent) right/12px no-repeat}
table{border-collapse:collapse;font-size:13.5px;font-variant-numeric:tabular-nums;
overflow-wrap:normal}
td,th{padding:4px 0 4px 26px;text-align:right;white-space:nowrap}
td:first-child,th:first-child{padding-left:0}
th{color:var(--soft);font-weight:600;
box-shadow:inset 0 -1px var(--edge)}
tr{border-top:1px solid var(--rule)}tr.same,thead tr{border:0}.name{text-align:left}
.grid{display:grid;gap:18px 16px;margin:12px 0;
grid-template-columns:repeat(auto-fill,minmax(min(100%,262px),1fr))}
figure{margin:0;display:grid;grid-template-columns:16px minmax(0,1fr);padding-right:20px;
grid-template-rows:1fr auto auto;break-inside:avoid}
.map{max-width:860px}figure.wide{grid-column:1/-1}
figcaption{grid-column:1/-1;font-size:13px;line-height:1.3;color:var(--soft);margin-bottom:8px}
figcaption b{color:var(--ink);margin-right:4px}
.x,.y{font-size:12px;line-height:16px;color:var(--soft);text-align:center;white-space:nowrap;
overflow:hidden;text-overflow:ellipsis}
.x{grid-column:2;margin-top:21px}
.y{writing-mode:vertical-rl;transform:rotate(180deg);height:0;min-height:100%}
.area{position:relative;box-shadow:0 1px var(--edge)}
.area>svg{position:absolute;width:100%;height:100%;overflow:visible}
text{font-size:11px;fill:var(--soft);text-anchor:middle}.left text{text-anchor:end}
line{stroke:var(--rule);shape-rendering:crispEdges}
path{fill:none;stroke:var(--c);vector-effect:non-scaling-stroke;stroke-linejoin:round}
path.line{stroke-width:1.6}path.thin{stroke-width:.8;opacity:.8}
path.dense{stroke-width:1.1}
path.band{fill:var(--c);fill-opacity:.22;stroke:none}
path.prior{fill:var(--edge);fill-opacity:.35}path.span{fill:var(--edge);fill-opacity:.14}
path.guide{stroke:var(--soft);stroke-width:1;stroke-dasharray:4 3}
path.truth{stroke:var(--ink);stroke-dasharray:5 3}
path.cells{fill:var(--c);stroke-width:.6}
.s0{--c:#440154}.s1{--c:#443983}.s2{--c:#31688e}.s3{--c:#21918c}.s4{--c:#35b779}.s5{--c:#90d743}
.s6{--c:#fde725}.pair{display:grid;gap:16px;align-items:start;max-width:980px;
grid-template-columns:repeat(auto-fit,minmax(min(100%,300px),1fr))}
path.bars{stroke-width:3;opacity:.45}
path.dots{stroke-width:5.5;stroke-linecap:round}path.small{stroke-width:3;opacity:.6}
path.tiny{stroke-width:2.2;opacity:.8}path.hole{stroke:var(--paper);stroke-width:3}
.marker{fill:var(--c);stroke:var(--soft);stroke-width:.7}
.shares{display:grid;grid-template-columns:fit-content(40%) 1fr;gap:6px 14px;font-size:13px;
align-items:center;margin:12px 0}
.shares svg{width:100%;height:24px}.shares rect{fill:var(--c)}
.shares text{fill:#fff;font-weight:600}
.few{display:none}
@media (max-width:780px){.few{display:inline}.many{display:none}body{padding:18px 12px 40px}
td,th{padding-left:12px}table{font-size:12.5px}
td.name:first-child{white-space:normal;overflow-wrap:anywhere;min-width:8em}
.marker{r:4px}.shares{grid-template-columns:1fr;gap:2px}}
@media screen and (prefers-color-scheme:dark){
:root{--paper:#14181e;--ink:#e6eaef;--soft:#a0abb9;--rule:#272e38;--edge:#566170;--tint:#1d232c;
--good:#58c793;--wary:#e5b04c;--bad:#f58078}.c0,nav,summary{--c:#529fe8}
.m0{--c:#ffc478}.m1{--c:#c98836}.m2{--c:#73552b}.m3{--c:#272e38}
.m4{--c:#265f66}.m6{--c:#8fe6e6}}
@media print{nav{display:none}}
)css";

}  // namespace artesian::detail::report
