package duppy.examples.radio;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The query of Icecast's {@code /admin/metadata}. */
record TitleUpdate(String mount, String title) {
  static final String DONE =
      """
      <?xml version="1.0"?>
      <iceresponse><message>Metadata update successful</message><return>1</return></iceresponse>
      """;

  private static final byte[] ABSENT = {};

  /** {@code query} has one character for each byte, since its charset is named inside it. */
  static TitleUpdate parse(String query) throws Refusal {
    Map<String, byte[]> fields = fieldsOf(query);
    if (!text(fields, "mode").equalsIgnoreCase("updinfo")
        || !fields.containsKey("mount")
        || !(fields.containsKey("song")
            || fields.containsKey("artist")
            || fields.containsKey("title"))) {
      throw Refusal.badRequest("Set a title like this: ?mode=updinfo&mount=/live&song=TITLE");
    }
    String song = words(fields, "song");
    return new TitleUpdate(
        text(fields, "mount"),
        song.isEmpty() ? Title.join(words(fields, "artist"), words(fields, "title")) : song);
  }

  private static Map<String, byte[]> fieldsOf(String query) throws Refusal {
    Map<String, byte[]> fields = new HashMap<>();
    for (String field : query.split("&", -1)) {
      String[] parts = field.split("=", 2);
      try {
        String value = URLDecoder.decode(parts.length == 2 ? parts[1] : "", ISO_8859_1);
        fields.put(parts[0].toLowerCase(Locale.ROOT), value.getBytes(ISO_8859_1));
      } catch (IllegalArgumentException badEscape) {
        throw Refusal.badRequest("Write a percent sign as %25, unlike in " + field);
      }
    }
    return fields;
  }

  private static String text(Map<String, byte[]> fields, String name) {
    return Text.decode(fields.getOrDefault(name, ABSENT)).strip();
  }

  private static String words(Map<String, byte[]> fields, String name) throws Refusal {
    String charset = text(fields, "charset");
    try {
      return charset.isEmpty()
          ? text(fields, name)
          : new String(fields.getOrDefault(name, ABSENT), Charset.forName(charset)).strip();
    } catch (IllegalArgumentException unknown) {
      throw Refusal.badRequest("The charset " + charset + " is unknown. Try UTF-8.");
    }
  }
}
