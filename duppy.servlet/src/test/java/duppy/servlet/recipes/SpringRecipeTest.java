package duppy.servlet.recipes;

import static duppy.servlet.Conditions.await;
import static duppy.servlet.Conditions.awaitInside;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import io.micrometer.core.instrument.MeterRegistry;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.context.annotation.Bean;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.filter.CorsFilter;

/** The recipe under a context path and a servlet path, with HTTP/2, CORS and meters. */
class SpringRecipeTest {
  private static final String API = "/shop/api";

  private static Shop shop;

  static class Cors {
    /** In the place of Spring Security's filters. */
    @Bean
    @FilterRegistration(order = -100)
    CorsFilter cors() {
      return new CorsFilter(_ -> new CorsConfiguration().applyPermitDefaultValues());
    }
  }

  @BeforeAll
  static void start() throws Exception {
    shop =
        new Shop(
            List.of(SpringRecipe.class, Cors.class),
            "server.servlet.context-path=/shop",
            "spring.mvc.servlet.path=/api",
            "server.http2.enabled=true");
    // The first request upgrades the connection that all others then share.
    shop.get(API + "/price");
  }

  @AfterEach
  void nothingStaysCounted() {
    awaitInside(shop.scheduler, 0);
  }

  @AfterAll
  static void stop() {
    shop.close();
  }

  @ParameterizedTest
  @CsvSource({
    "/price, 10",
    "/reporter, 10",
    "/price/callable, 10",
    "/report, 40",
    "/report;a=b, 40",
    "/%72eport, 40",
    "/report/callable, 40",
    "/report/streamed, 40"
  })
  void eachRouteHasItsRank(String path, int rank) throws Exception {
    assertThat(shop.get(API + path)).isEqualTo("200 direct(" + rank + ")");
  }

  @Test
  void mockMvcSeesTheSameRanks() throws Exception {
    MockMvc mvc = shop.mockMvc();
    assertThat(Shop.bodyOf(mvc.perform(get("/report")))).isEqualTo("direct(40)");
    MvcResult started = mvc.perform(get("/report/callable")).andReturn();
    assertThat(Shop.bodyOf(mvc.perform(asyncDispatch(started)))).isEqualTo("direct(40)");
  }

  @Test
  void aRefusalHasCorsHeadersAndShowsInTheMeters() throws Exception {
    MockMvc mvc = shop.mockMvc();
    List<MvcResult> inside = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      inside.add(mvc.perform(get("/report/deferred")).andReturn());
    }

    var request = shop.request(API + "/report").header("Origin", "http://a.test").build();
    var refused = shop.client.send(request, BodyHandlers.ofString());

    assertThat(refused.statusCode()).isEqualTo(503);
    assertThat(refused.headers().allValues("Access-Control-Allow-Origin")).containsExactly("*");
    MeterRegistry meters = shop.context.getBean(MeterRegistry.class);
    await(() -> meters.find("http.server.requests").tag("status", "503").timer() != null);
    for (MvcResult each : inside) {
      shop.routes.deferred.take().setResult("done");
      mvc.perform(asyncDispatch(each));
    }
  }
}
