package duppy.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpMethod;
import org.springframework.mock.http.client.MockClientHttpRequest;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

@SuppressWarnings("removal")
class TwoServicesTest {
  @Configuration(proxyBeanMethods = false)
  static class Clients {
    @Bean
    RestClient handMade() {
      return RestClient.create();
    }

    @Bean
    RestTemplate handMadeTemplate() {
      return new RestTemplate();
    }
  }

  @RestController
  record Caller(
      RestClient.Builder clients,
      RestTemplateBuilder templates,
      RestClient client,
      RestTemplate template) {
    @Tier("bulk")
    @GetMapping("/call/bulk")
    String bulk(@RequestParam String url) {
      return call(url);
    }

    @GetMapping("/call")
    String call(@RequestParam String url) {
      return String.join(
          " ",
          clients.build().get().uri(url).retrieve().body(String.class),
          templates.build().getForObject(url, String.class),
          client.get().uri(url).retrieve().body(String.class),
          template.getForObject(url, String.class));
    }
  }

  @Test
  void aBulkRequestStaysBulkInAListedServiceAndInNoOther() {
    try (Service second = Service.of(List.of());
        Service first =
            Service.of(
                List.of(Clients.class, Caller.class),
                "duppy.propagate-to=127.0.0.1:" + second.port)) {
      String listed = "?url=http://127.0.0.1:" + second.port + "/plain";
      String other = "?url=http://127.0.0.1:" + first.port + "/plain";
      assertThat(first.get("/call/bulk" + listed)).isEqualTo("bulk bulk bulk bulk");
      assertThat(first.get("/call" + listed)).isEqualTo("normal normal normal normal");
      assertThat(first.get("/call/bulk" + other)).isEqualTo("normal normal normal normal");
    }
  }

  /** No request is sent. */
  @ParameterizedTest
  @CsvSource({
    "'', http://stock.test/, false",
    "Stock.Test, http://STOCK.test:81/a, true",
    "stock.test, http://stock.test.other.test/, false",
    "stock.test, http://stock.test@other.test/, false",
    "https://stock.test:443/, https://stock.test/, true",
    "stock.test:443, http://stock.test/, false",
    "*.shop.test, http://a_b.shop.test/, true",
    "*.shop.test, http://workshop.test/, false"
  })
  void theHeaderGoesOnlyToTheHostsThatAreListed(String hosts, URI called, boolean isSent) {
    Runners.PLAIN
        .withPropertyValues("duppy.propagate-to=" + hosts)
        .run(context -> {
          Tiers tiers = context.getBean(Tiers.class);
          var request = new MockClientHttpRequest(HttpMethod.GET, called);
          try (var _ = tiers.gateOf(tiers.find("bulk")).enter()) {
            context.getBean(TierHeader.class).initialize(request);
          }
          assertThat(request.getHeaders().getFirst("Duppy-Tier")).isEqualTo(isSent ? "bulk" : null);
        });
  }
}
