package store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.security.test.context.support.WithMockUser;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

@WebMvcTest(StoreController.class)
class WebSliceTest {
  @Autowired MockMvcTester mvc;
  @MockitoBean Stock stock;

  @Test
  @WithMockUser
  void aMarkedHandlerIsServed() {
    when(stock.countBehindLock()).thenReturn(7L);
    assertThat(mvc.get().uri("/report")).hasBodyTextEqualTo("7");
  }
}
