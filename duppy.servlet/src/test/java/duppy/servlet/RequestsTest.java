package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.mock.web.MockHttpServletRequest;

class RequestsTest {
  private final MockHttpServletRequest request = new MockHttpServletRequest();

  @ParameterizedTest
  @CsvSource({
    "/report,     /report,   ,          true",
    "/report,     /report/7, ,          true",
    "/report,     '',        /report,   true",
    "/report,     /api,      /report/7, true",
    "/api/report, /api,      /report/7, true",
    "/report,     /report,   /7,        true",
    "/report/,    /report,   ,          true",
    "/,           /price,    ,          true",
    "/report,     /reporter, ,          false",
    "/report,     /a/report, ,          false",
    "/report,     /api,      /price,    false",
    "/report,     '',        /,         false"
  })
  void aPathCoversItselfAndWhatIsBelowIt(
      String path, String servletPath, String pathInfo, boolean isUnder) {
    request.setServletPath(servletPath);
    request.setPathInfo(pathInfo);

    assertThat(Requests.isUnder(request, path)).isEqualTo(isUnder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "report", "/report/**", "/report/{id}"})
  void aPathThatCouldNeverMatchIsAnError(String path) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Requests.isUnder(request, path))
        .withMessageContaining("starts with a slash and is no pattern")
        .withMessageEndingWith(path);
  }

  @Test
  void aTaskOfARequestThatPassedNoFilterIsLeftAlone() {
    Runnable task = () -> {};

    assertThat(Requests.ranked(request, task)).isSameAs(task);
  }
}
