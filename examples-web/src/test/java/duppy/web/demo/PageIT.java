package duppy.web.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import duppy.web.rig.ShopProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.openqa.selenium.Keys;

/**
 * The page in Chromium. The tests are the steps of one visit, since a shop and its twin are slow to
 * start. {@code .ci/run} runs them.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(180)
class PageIT {
  private static ShopProcess shop;
  private static Browser browser;

  @BeforeAll
  static void open() throws IOException {
    shop = ShopProcess.start(List.of(), List.of(), System.out::println);
    browser = Browser.open();
    browser.resize(1280, 1000);
  }

  @AfterAll
  static void close() {
    try (ShopProcess _ = shop;
        Browser _ = browser) {}
  }

  private static void visit() {
    browser.driver().get(shop.uri("/").toString());
  }

  private static void awaitText(String selector, String part) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(250))
        .untilAsserted(() -> assertThat(browser.text(selector)).contains(part));
  }

  private static String description(String chart) {
    return browser.find(chart).getAccessibleName();
  }

  @Test
  @Order(1)
  void anotherSiteCannotStartAFloodOrFrameThePage() throws IOException {
    String start = shop.uri("/demo/flood?kind=all&size=heavy").toString();
    byte[] page =
        "<iframe src='%s'></iframe><form method=post action='%s'><button>Go</button></form>"
            .formatted(shop.uri("/"), start)
            .getBytes(UTF_8);
    HttpServer site =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    site.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, page.length);
            exchange.getResponseBody().write(page);
          }
        });
    site.start();
    try {
      browser.driver().get("http://" + Browser.OTHER_SITE + ":" + site.getAddress().getPort());
      browser.driver().switchTo().frame(0);
      assertThat(browser.texts("#start")).isEmpty();
      browser.driver().switchTo().defaultContent();

      browser
          .driver()
          .executeScript(
              "return fetch(arguments[0], {method: 'POST', mode: 'no-cors'}).then(() => 0)", start);
      browser.find("button").click();
      await().until(() -> browser.driver().getPageSource().contains("Only the shop's own page"));
    } finally {
      site.stop(0);
    }

    browser.driver().get("http://" + Browser.OTHER_SITE + ":" + shop.port());
    assertThat(browser.driver().getPageSource()).contains("Open this page at 127.0.0.1");

    var _ = browser.complaints();
    visit();
    awaitText("#status", "Choose a flood");
    assertThat(shop.process().children()).isEmpty();
    browser.screenshot("wide-idle");
  }

  @Test
  @Order(2)
  void theKeyboardStartsAFloodWhichOutlivesAReloadAndEndsWithASummary() throws IOException {
    // Past the link, and down to the last kind.
    browser.press(Keys.TAB, Keys.TAB, Keys.DOWN, Keys.DOWN, Keys.DOWN);
    browser.press(Keys.TAB, Keys.TAB, Keys.ENTER);
    awaitText("#status", "Step 3 of 4");
    assertThat(browser.driver().switchTo().activeElement()).isEqualTo(browser.find("#start"));
    assertThat(browser.find("#start").getDomAttribute("aria-disabled")).isEqualTo("true");

    browser.driver().navigate().refresh();
    awaitText("#flood", "all three reports");
    assertThat(browser.find("[value=ALL]").isSelected()).isTrue();
    awaitText("#status", "Step 4 of 4");
    assertThat(description("#latency")).contains("With Duppy: from");
    browser.screenshot("wide-running");

    awaitText("#status", "99% of urgent requests");
    assertThat(description("#latency")).contains("Without Duppy: from");
    assertThat(description("#rate")).contains("With Duppy: from", "Without Duppy: from");
    assertThat(browser.texts("#summary tbody td")).hasSize(12).allMatch(PageIT::isFigure);
    assertThat(browser.texts("#tiers tbody span")).containsExactly("critical", "normal", "bulk");
    assertThat(browser.texts("#tiers tbody tr:last-child td"))
        .allMatch(PageIT::isFigure)
        .element(2)
        .as("reports let in")
        .isNotEqualTo("0");
    assertThat(browser.text("#tiers tbody tr:last-child small")).contains("waits up to 10 s");
    assertThat(browser.complaints()).isEmpty();
    browser.screenshot("wide-done");
  }

  private static boolean isFigure(String cell) {
    return Character.isDigit(cell.charAt(0));
  }

  @Test
  @Order(3)
  void aNarrowWindowNeedsNoSidewaysScrolling() throws IOException {
    browser.resize(320, 2600);
    browser.screenshot("narrow-done");

    String overflow =
        """
        return [...document.querySelectorAll('html, .card, .chart')]
            .filter(box => box.scrollWidth > box.clientWidth).map(box => box.outerHTML.slice(0, 60))
        """;
    assertThat(browser.driver().executeScript(overflow)).isEqualTo(List.of());
    browser.resize(1280, 1000);
  }

  @Test
  @Order(4)
  void aFloodCanBeStoppedAndUsesTheSameTwin() {
    List<ProcessHandle> twins = shop.process().children().toList();
    browser.find("[value=CATALOGUE]").click();
    browser.find("#start").click();
    awaitText("#status", "Step 3 of 4");

    browser.press(Keys.TAB, Keys.SPACE);

    awaitText("#status", "Stopped.");
    assertThat(description("#latency")).contains("Without Duppy: no figures");
    assertThat(twins).hasSize(1).isEqualTo(shop.process().children().toList());
  }

  @Test
  @Order(5)
  void aKilledShopTakesItsTwinAlongAndThePageSaysThatItIsGone() throws IOException {
    ProcessHandle twin = shop.process().children().findAny().orElseThrow();

    shop.close();

    awaitText("#problem", "The shop does not answer");
    await().until(() -> !twin.isAlive());
    assertThat(browser.find("#start").getDomAttribute("aria-disabled")).isEqualTo("true");
    browser.screenshot("wide-gone");
  }
}
