import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

/**
 * Fails if japicmp's reports hold a break that is not accepted by name. Its arguments are the list
 * of accepted breaks, and then the XML reports.
 *
 * <p>japicmp's own excludes would also hide every later change to an excluded member.
 */
void main(String[] args) throws Exception {
  Path list = Path.of(args[0]);
  Set<String> breaks = new TreeSet<>();
  var parser = javax.xml.parsers.DocumentBuilderFactory.newInstance().newDocumentBuilder();
  for (int i = 1; i < args.length; i++) {
    Element report = parser.parse(new File(args[i])).getDocumentElement();
    for (Element change : descendants(report, "compatibilityChange")) {
      if (change.getAttribute("binaryCompatible").equals("false")
          || change.getAttribute("sourceCompatible").equals("false")) {
        breaks.add(nameOf(change));
      }
    }
    // japicmp does not read module-info.
    Set<String> hidden = exportsOf(report.getAttribute("oldJar"));
    hidden.removeAll(exportsOf(report.getAttribute("newJar")));
    hidden.forEach(name -> breaks.add(name + ":EXPORT_REMOVED"));
  }
  Files.readAllLines(list).forEach(line -> breaks.remove(line.strip()));
  if (!breaks.isEmpty()) {
    System.err.printf(
        "These changes break the API. Undo them; or list them in %s, and give the upgrade step in"
            + " CHANGELOG.md.%n",
        list);
    breaks.forEach(System.err::println);
    System.exit(1);
  }
}

/** Returns {@code TYPE:CHANGE} or {@code TYPE#MEMBER:CHANGE}. A removed type is one break. */
String nameOf(Element change) {
  String member = "";
  Node node = change.getParentNode();
  for (; !node.getNodeName().equals("class"); node = node.getParentNode()) {
    Element element = (Element) node;
    switch (element.getTagName()) {
      case "field" -> member = "#" + element.getAttribute("name");
      case "method", "constructor" ->
          member =
              descendants(element, "parameter").stream()
                  .map(parameter -> parameter.getAttribute("type"))
                  .collect(Collectors.joining(",", "#" + element.getAttribute("name") + "(", ")"));
      default -> {}
    }
  }
  Element type = (Element) node;
  String name = type.getAttribute("fullyQualifiedName");
  return type.getAttribute("changeStatus").equals("REMOVED")
      ? name + ":CLASS_REMOVED"
      : name + member + ":" + change.getAttribute("type");
}

/** Returns the packages that a jar exports to everyone. */
Set<String> exportsOf(String jar) {
  return ModuleFinder.of(Path.of(jar)).findAll().stream()
      .flatMap(module -> module.descriptor().exports().stream())
      .filter(export -> !export.isQualified())
      .map(ModuleDescriptor.Exports::source)
      .collect(Collectors.toCollection(TreeSet::new));
}

List<Element> descendants(Element parent, String tag) {
  NodeList nodes = parent.getElementsByTagName(tag);
  return IntStream.range(0, nodes.getLength()).mapToObj(i -> (Element) nodes.item(i)).toList();
}
