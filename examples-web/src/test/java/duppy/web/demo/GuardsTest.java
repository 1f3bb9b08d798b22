package duppy.web.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import jakarta.servlet.http.HttpServletRequest;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.server.ResponseStatusException;

/** Who may start a flood, and which. {@link PageIT} tries the same from a browser. */
class GuardsTest {
  @ParameterizedTest
  @CsvSource({
    "GET, 127.0.0.1:8080, , true",
    "HEAD, LocalHost, , true",
    "POST, 127.0.0.1:8080, http://127.0.0.1:8080, true",
    "DELETE, [::1]:9000, http://[::1]:9000, true",
    "POST, 127.0.0.1:8080, , false",
    "POST, 127.0.0.1:8080, null, false",
    "POST, 127.0.0.1:8080, http://other.test, false",
    "POST, 127.0.0.1:8080, http://127.0.0.1:8081, false",
    "DELETE, 127.0.0.1:8080, http://other.test, false",
    "POST, other.test:8080, http://other.test:8080, false",
    "GET, localhost.other.test, , false",
    "GET, 127.0.0.1.other.test:8080, , false",
    "GET, , , false"
  })
  void onlyTheShopsOwnPageIsServed(String method, String host, String origin, boolean isServed) {
    HttpServletRequest request = mock();
    when(request.getMethod()).thenReturn(method);
    when(request.getHeader("Host")).thenReturn(host);
    when(request.getHeader("Origin")).thenReturn(origin);

    int status = 200;
    try {
      SameOrigin.check(request);
    } catch (ResponseStatusException refused) {
      status = refused.getStatusCode().value();
    }
    assertThat(status).isEqualTo(isServed ? 200 : 403);
  }

  @Test
  void aFloodIsChosenByNameAndHasABoundedSize() {
    assertThat(Flood.parse(" Forecast ", "heavy").path(7)).isEqualTo("/report/forecast");
    assertThat(IntStream.range(0, 3).mapToObj(Flood.parse("all", "heavy")::path))
        .containsExactly("/report/catalogue", "/report/forecast", "/report/stocktake");
    assertThat(Flood.Size.EXTREME.clients(512)).isEqualTo(1_000);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Flood.parse("/price/1", "heavy"))
        .withMessage("The flood's kind must be one of catalogue, forecast, stocktake, all.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Flood.parse("all", "100000"))
        .withMessage("The flood's size must be one of heavy, extreme.");
  }

  @Test
  void noFloodStartsUntilTheLastIsOverNorAfterTheShopHasClosed() {
    CompletableFuture<Integer> port = new CompletableFuture<>();
    Shops slowToStart =
        new Shops(() -> 0, false) {
          @Override
          int portOf(Side side) {
            return port.join();
          }
        };
    Flood flood = Flood.parse("all", "heavy");
    Demo demo = new Demo(slowToStart);

    demo.start(flood);
    assertThatIllegalStateException()
        .isThrownBy(() -> demo.start(flood))
        .withMessageContaining("running already");
    demo.stop();
    assertThat(demo.state().comparison().phase()).isEqualTo(Comparison.Phase.STOPPING);
    assertThatIllegalStateException().isThrownBy(() -> demo.start(flood));

    demo.close();
    // It has been stopped, so it sends nothing to this port.
    port.complete(0);
    assertThatIllegalStateException()
        .isThrownBy(() -> demo.start(flood))
        .withMessageContaining("shutting down");
  }
}
