package duppy.examples.radio;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a listener is told before the sound.
 *
 * @param type the media type
 * @param kind what that type promises
 * @param name the station's name, which players show
 * @param details more headers, such as the genre
 */
record Format(String type, Kind kind, String name, List<String> details) {
  enum Kind {
    /** MP3 or AAC. */
    FRAMES,
    OGG,
    /** Audio or video that the radio does not parse. */
    OTHER,
    /** The source gave no media type. */
    UNKNOWN
  }

  private static final Pattern BIT_RATE = Pattern.compile("(?i)\\bbitrate *= *(\\d+)");

  /** Takes a source's word for it, unless that could make a browser run the stream as a page. */
  static Format announcedBy(Request source) {
    String type = source.header("content-type", "").toLowerCase(Locale.ROOT);
    boolean media =
        type.matches("((audio|video)/[\\w.-]+|application/(x-)?ogg) *(;[\\w ;=.,\"-]*)?");
    String name = said(source, "name");
    return new Format(
        media ? type : type.isEmpty() ? "audio/mpeg" : "application/octet-stream",
        media ? kindOf(type.split("[ ;]", 2)[0]) : Kind.UNKNOWN,
        name.isEmpty() ? source.path() : name,
        detailsOf(source));
  }

  private static Kind kindOf(String type) {
    if (type.matches("audio/(x-)?(mpeg3?|mp3|aacp?)")) {
      return Kind.FRAMES;
    }
    return type.endsWith("ogg") ? Kind.OGG : Kind.OTHER;
  }

  private static List<String> detailsOf(Request source) {
    String audioInfo = source.header("ice-audio-info", "");
    Matcher bitRate = BIT_RATE.matcher(audioInfo);
    List<String> details = new ArrayList<>();
    details.add("icy-genre: " + said(source, "genre"));
    details.add("icy-description: " + said(source, "description"));
    details.add("icy-url: " + said(source, "url"));
    details.add("icy-pub: " + (said(source, "public", "pub").equals("1") ? 1 : 0));
    details.add("icy-br: " + (bitRate.find() ? bitRate.group(1) : said(source, "bitrate", "br")));
    details.add("ice-audio-info: " + audioInfo);
    return details.stream().filter(header -> !header.endsWith(" ")).toList();
  }

  /** Three generations of encoders each have their own prefix. */
  private static String said(Request source, String... names) {
    for (String prefix : List.of("ice-", "icy-", "x-audiocast-")) {
      for (String name : names) {
        String value = source.header(prefix + name, "");
        if (!value.isEmpty()) {
          return value;
        }
      }
    }
    return "";
  }

  /** Ogg and Matroska carry their own titles, and their players expect no blocks. */
  boolean sendsTitlesTo(Request listener) {
    return listener.header("icy-metadata", "").equals("1")
        && kind != Kind.OGG
        && !type.matches(".*(webm|matroska).*");
  }

  String headFor(Request listener) {
    List<String> headers = new ArrayList<>(List.of("Content-Type: " + type, "icy-name: " + name));
    headers.addAll(details);
    if (sendsTitlesTo(listener)) {
      headers.add("icy-metaint: " + Player.TITLE_INTERVAL);
    }
    return Reply.head("200 OK", headers.toArray(String[]::new));
  }
}
