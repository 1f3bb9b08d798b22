package duppy.servlet.recipes;

import static duppy.servlet.Conditions.atGates;
import static duppy.servlet.Conditions.await;
import static duppy.servlet.Conditions.awaitInside;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import duppy.api.Snapshot.GateCount;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;

class ReleasedSpringRecipeTest {
  private static Shop shop;

  @BeforeAll
  static void start() {
    shop = new Shop(List.of(ReleasedSpringRecipe.class));
  }

  @AfterEach
  void nothingStaysCounted() {
    awaitInside(shop.scheduler, 0);
  }

  @AfterAll
  static void stop() {
    shop.close();
  }

  @Test
  void eachRouteHasItsRank() throws Exception {
    assertThat(shop.get("/price")).isEqualTo("200 direct(10)");
    assertThat(shop.get("/report")).isEqualTo("200 direct(40)");
    assertThat(shop.get("/report/callable")).startsWith("200");
    assertThat(shop.get("/report/broken")).startsWith("500").contains("/report/broken");
  }

  @Test
  void ofFourHundredAsyncReportsThreeHundredGetIn() throws Exception {
    BlockingQueue<HttpResponse<String>> answers = new LinkedBlockingQueue<>();
    var report = shop.request("/report/deferred").build();
    for (int i = 0; i < 400; i++) {
      var _ = shop.client.sendAsync(report, BodyHandlers.ofString()).thenAccept(answers::add);
      // One at a time, or they would overflow the backlog that this recipe leaves at 100.
      if (i < 300) {
        int sent = i + 1;
        await(() -> shop.routes.deferred.size() == sent);
      } else {
        assertThat(answers.take().statusCode()).isEqualTo(503);
      }
    }

    assertThat(shop.scheduler.snapshot().bands().getFirst().pending()).isEqualTo(300);
    for (int i = 0; i < 300; i++) {
      shop.routes.deferred.take().setResult("done");
      assertThat(answers.take().body()).isEqualTo("done");
    }
  }

  @Test
  void mockMvcIsServedAndCounted() throws Exception {
    MockMvc mvc = shop.mockMvc();
    assertThat(Shop.bodyOf(mvc.perform(get("/report").servletPath("/report"))))
        .isEqualTo("direct(40)");
    assertThat(Shop.bodyOf(mvc.perform(get("/price")))).isEqualTo("direct(10)");

    MvcResult started = mvc.perform(get("/report/deferred")).andReturn();
    assertThat(atGates(shop.scheduler, GateCount::inside)).isEqualTo(1);
    shop.routes.deferred.take().setResult("done");
    assertThat(Shop.bodyOf(mvc.perform(asyncDispatch(started)))).isEqualTo("done");
  }
}
