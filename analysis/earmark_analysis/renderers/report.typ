// The report arrives as JSON, so nothing in it is ever read as markup.
#let report = json(bytes(sys.inputs.report))
#let (ink, muted, accent) = (rgb("#1f2933"), rgb("#5b6673"), rgb("#1f6f9f"))

#set document(title: report.title)
#set text(font: ("Libertinus Serif", ..report.fonts), size: 10.5pt, fill: ink)
#set page(paper: "a4", margin: 2cm, footer: context text(8.5pt, muted)[
  #report.title #h(1fr) #counter(page).display()
])
#set list(spacing: 0.8em)
#show heading.where(level: 1): set block(above: 1.8em, below: 0.9em)
#show heading.where(level: 2): set block(above: 1.6em, below: 0.8em)

#let note(words) = block(
  width: 100%, inset: 8pt, fill: rgb("#fdf6e9"), stroke: (left: 2pt + rgb("#e08a1e")), words,
)
#let caption(item) = text(0.9em)[#strong(item.label) #text(muted, item.text)]
// A long name with no spaces must still wrap inside its cell.
#let wrappable(cell) = if cell.len() > 24 {
  cell.replace(regex("[!-~]{12}"), run => run.text + "\u{200b}")
} else { cell }

#let rows(item) = {
  let columns = item.columns.len()
  set text(size: if columns > 12 { 6.5pt } else if columns > 8 { 8pt } else { 9pt })
  show table.cell.where(y: 0): set text(weight: "bold", hyphenate: true)
  table(
    columns: columns,
    align: (x, y) => bottom + if item.columns.at(x).numeric { right } else { left },
    stroke: none,
    inset: (x: if columns > 8 { 3pt } else { 6pt }, y: 3pt),
    table.header(
      table.hline(stroke: 0.8pt),
      ..item.columns.map(column => wrappable(column.header)),
      table.hline(stroke: 0.4pt),
    ),
    ..item.rows.flatten().map(wrappable),
    table.hline(stroke: 0.8pt),
  )
}

#let main-rows(item) = {
  set text(size: if item.rows.len() > 30 { 7pt } else { 9pt })
  let gap = if item.rows.len() > 30 { 1pt } else if item.rows.len() > 15 { 1.6pt } else { 2.6pt }
  let (spans, start) = ((), 0)
  for (words, span) in item.spans {
    spans.push(table.cell(colspan: span, strong(wrappable(words))))
    if words != "" { spans.push(table.hline(start: start, end: start + span, stroke: 0.4pt)) }
    start += span
  }
  // The marks hang to the right, so that the figures of a column stay in line.
  let cell(one) = [#text(weight: if one.bold { "bold" } else { "regular" }, wrappable(one.text))#box(width: 0pt, align(left, box(width: 1em, one.marks)))]
  table(
    columns: item.headers.len(),
    align: (x, y) => bottom + if x == 0 { left } else { center },
    stroke: none,
    inset: (x, y) => (x: 6pt, y: if y < 1 + int(spans.len() > 0) { 2.6pt } else { gap }),
    table.header(
      table.hline(stroke: 0.8pt),
      ..spans,
      ..item.headers.map(words => strong(wrappable(words))),
      table.hline(stroke: 0.4pt),
    ),
    ..item.rows.flatten().map(cell),
    table.hline(stroke: 0.8pt),
  )
}

#let shaded(item) = block(above: 1.2em, breakable: item.lines.len() > 10, {
  if item.text != "" { block(sticky: true, below: 0.6em, text(0.9em, strong(item.text))) }
  let shade(word) = word.before + highlight(
    fill: rgb(240, 140, 40, word.percent * 1%), word.text + if word.figure != "" { super(word.figure, typographic: false) },
  ) + word.after
  table(
    columns: (3.2cm, 1fr), inset: (x: 3pt, y: 4pt), stroke: (top: 0.3pt + muted, rest: none),
    ..item.lines.map(line => (
      text(9pt)[#wrappable(line.label) #text(muted)[n~=~#line.n]],
      { set text(dir: if line.right_to_left { rtl } else { ltr }); par(line.words.map(shade).join()) },
    )).flatten(),
  )
})

#let findings(group) = {
  if group.heading != "" { block(sticky: true, text(accent, weight: "bold", group.heading)) }
  list(..group.sentences)
}

#let show-block(item) = if item.kind == "figure" {
  block(breakable: false, above: 1.2em, below: 1.4em)[
    #image(bytes(item.svg), format: "svg", width: 100%, alt: item.text)
    #caption(item)
  ]
} else if item.kind in ("table", "main") {
  block(sticky: true, above: 1.4em, below: 0.7em, caption(item))
  if "rows" in item {
    let made = if item.kind == "main" { main-rows(item) } else { rows(item) }
    block(breakable: item.rows.len() > 20, below: 1.4em, made)
  }
} else if item.kind == "line" {
  block(above: 1.2em, below: 1.4em, {
    set text(size: if item.across > 2 { 0.85em } else { 1em })
    grid(columns: (1fr,) * item.across, gutter: 5mm, ..item.blocks.map(show-block))
  })
} else if item.kind == "shaded" {
  shaded(item)
} else if item.kind == "findings" {
  text(9.5pt, findings(item))
} else if item.kind == "note" { note(item.text) } else { par(item.text) }

#let panel(title, groups) = if groups.len() > 0 {
  block(width: 100%, inset: 10pt, radius: 4pt, fill: rgb("#f2f7fa"), {
    title
    set text(10pt)
    set par(spacing: 0.9em)
    for group in groups { findings(group) }
  })
}
// The findings that are `later`, or the others. Later are the lesser past a group's first `room`.
#let share(room, later) = report.findings.map(group => (
  heading: group.heading,
  sentences: group.sentences.enumerate()
    .filter(((place, _)) => later == (group.lesser.at(place) and place >= room))
    .map(array.last),
)).filter(group => group.sentences.len() > 0)

#let page-one(room) = {
  block(below: 0.8em, text(19pt, weight: "bold", report.title))
  text(muted, report.subtitle)
  for words in report.notes { note(words) }
  for words in report.reading { block(text(0.9em, muted, words)) }
  let more = if share(room, true).len() > 0 { text(9pt, muted, weight: "regular")[ (more follow the main table)] }
  panel(heading[Findings#more], share(room, false))
  for item in report.answer.slice(0, report.on_page_one) { show-block(item) }
}

#context {
  // As many findings come first as leave the figure and the main table their place on the page.
  let all = calc.max(1, ..report.findings.map(group => group.sentences.len()))
  let (width, height) = (page.width - 4cm, page.height - 4cm)
  let fits(room) = measure(block(width: width, page-one(room))).height <= height
  let room = range(all, 0, step: -1).find(fits)
  if room == none { room = all }
  page-one(room)
  panel(heading[More findings], share(room, true))
}
#for item in report.answer.slice(report.on_page_one) { show-block(item) }

#for chapter in report.chapters {
  heading(chapter.title)
  for section in chapter.sections {
    if section.title != "" { heading(level: 2, section.title) }
    for item in section.blocks { show-block(item) }
  }
}
