package duppy.servlet.recipes;

import static duppy.servlet.Conditions.atGates;
import static duppy.servlet.Conditions.await;
import static duppy.servlet.Conditions.awaitInside;
import static duppy.servlet.Conditions.awaitWaiting;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot.GateCount;
import duppy.servlet.Spinner;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GrpcRecipeTest {
  private static final int LIMIT = 8;
  private static final MethodDescriptor<String, String> PRICE = method("urgent/One", false);
  private static final MethodDescriptor<String, String> REPORT = method("bulk/One", false);
  private static final MethodDescriptor<String, String> CHAT = method("bulk/Many", true);

  private final Scheduler<Priority> scheduler =
      Scheduler.standard()
          .pool("domains:1")
          .band(Band.ranks(40, 49).maxPending(LIMIT))
          .onStall(_ -> {})
          .build();
  private final BlockingQueue<String> ran = new LinkedBlockingQueue<>();
  private final Semaphore held = new Semaphore(0);
  private final Semaphore letGo = new Semaphore(0);
  private volatile Context latestCall;
  private Server server;
  private ManagedChannel channel;

  @BeforeEach
  void start() throws IOException {
    scheduler.start();
    var builder = NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0));
    builder.addService(
        ServerServiceDefinition.builder("urgent")
            .addMethod(PRICE, ServerCalls.asyncUnaryCall(this::answer))
            .build());
    GrpcRecipe.serve(
        scheduler,
        builder,
        ServerServiceDefinition.builder("bulk")
            .addMethod(REPORT, ServerCalls.asyncUnaryCall(this::answer))
            .addMethod(CHAT, ServerCalls.asyncBidiStreamingCall(this::chat))
            .build());
    builder.intercept(
        new ServerInterceptor() {
          @Override
          public <Q, A> ServerCall.Listener<Q> interceptCall(
              ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
            latestCall = Context.current();
            return next.startCall(call, headers);
          }
        });
    server = builder.build().start();
    var address = new InetSocketAddress("127.0.0.1", server.getPort());
    channel = NettyChannelBuilder.forAddress(address).usePlaintext().build();
    assertThat(call(PRICE, "price")).isEqualTo("price at direct(10)");
    ran.clear();
  }

  @AfterEach
  void stop() throws InterruptedException {
    try (scheduler) {
      awaitInside(scheduler, 0);
      channel.shutdownNow();
      server.shutdownNow().awaitTermination();
    }
  }

  private String at(String what) {
    return what + " at " + scheduler.currentPriority().orElseThrow();
  }

  private void answer(String question, StreamObserver<String> answers) {
    if (question.equals("hold")) {
      held.release();
      letGo.acquireUninterruptibly();
    }
    ran.add(at(question));
    answers.onNext(at(question));
    answers.onCompleted();
  }

  private StreamObserver<String> chat(StreamObserver<String> answers) {
    ran.add(at("start"));
    return observer(question -> answers.onNext(at(question)), answers::onCompleted);
  }

  private String call(MethodDescriptor<String, String> method, String question) {
    return ClientCalls.blockingUnaryCall(channel, method, CallOptions.DEFAULT, question);
  }

  private Future<String> begin(String question) {
    return ClientCalls.futureUnaryCall(channel.newCall(REPORT, CallOptions.DEFAULT), question);
  }

  @Test
  void everyCallbackOfABulkCallIsBulk() throws Exception {
    for (int i = 0; i < 200; i++) {
      assertThat(call(REPORT, "report")).isEqualTo("report at direct(40)");
    }
    BlockingQueue<String> answers = new LinkedBlockingQueue<>();
    StreamObserver<String> questions =
        ClientCalls.asyncBidiStreamingCall(
            channel.newCall(CHAT, CallOptions.DEFAULT), observer(answers::add, () -> {}));
    for (int i = 0; i < 200; i++) {
      questions.onNext("message");
      assertThat(answers.take()).isEqualTo("message at direct(40)");
    }

    assertThat(ran).contains("start at direct(40)");
    awaitInside(scheduler, 1);
    questions.onCompleted();
  }

  @Test
  void aFullBandRefusesBulkCallsAndNoOthers() throws Exception {
    List<Future<String>> holders =
        Stream.generate(
                () -> {
                  Future<String> holder = begin("hold");
                  held.acquireUninterruptibly();
                  return holder;
                })
            .limit(LIMIT)
            .toList();

    assertThatThrownBy(() -> call(REPORT, "report")).hasMessage("UNAVAILABLE: FULL");
    assertThat(call(PRICE, "price")).isEqualTo("price at direct(10)");
    letGo.release(LIMIT);
    for (Future<String> holder : holders) {
      assertThat(holder.get()).isEqualTo("hold at direct(40)");
    }
  }

  @Test
  void aCallLeavesTheLineAtItsDeadline() {
    try (var _ = new Spinner(scheduler)) {
      CallOptions soon = CallOptions.DEFAULT.withDeadlineAfter(500, MILLISECONDS);

      assertThatThrownBy(() -> ClientCalls.blockingUnaryCall(channel, REPORT, soon, "late"))
          .hasMessageFindingMatch("DEADLINE_EXCEEDED|WAITED_TOO_LONG");
      await(() -> atGates(scheduler, GateCount::refusedWaitedTooLong) == 1);
    }
    assertThat(ran).isEmpty();
  }

  @Test
  void aCallThatIsCancelledWhileItRunsStaysBulk() throws Exception {
    Future<String> holder = begin("hold");
    held.acquire();

    holder.cancel(true);
    awaitInside(scheduler, 0);

    assertThat(scheduler.snapshot().bands().getFirst().pending()).isEqualTo(1);
    letGo.release();
    assertThat(ran.take()).isEqualTo("hold at direct(40)");
  }

  @Test
  void aCallThatIsCancelledWhileItWaitsNeverStarts() throws Exception {
    Future<String> live;
    try (var _ = new Spinner(scheduler)) {
      var chat = channel.newCall(CHAT, CallOptions.DEFAULT);
      ClientCalls.asyncBidiStreamingCall(chat, observer(_ -> {}, () -> {}));
      awaitWaiting(scheduler, 1);
      chat.cancel("Gone.", null);
      await(latestCall::isCancelled);
      live = begin("live");
    }

    live.get();
    assertThat(ran).containsExactly("live at direct(40)");
  }

  private static StreamObserver<String> observer(Consumer<String> onNext, Runnable onCompleted) {
    return new StreamObserver<>() {
      @Override
      public void onNext(String text) {
        onNext.accept(text);
      }

      @Override
      public void onError(Throwable failure) {}

      @Override
      public void onCompleted() {
        onCompleted.run();
      }
    };
  }

  private static MethodDescriptor<String, String> method(String name, boolean isStreamed) {
    var text =
        new MethodDescriptor.Marshaller<String>() {
          @Override
          public InputStream stream(String value) {
            return new ByteArrayInputStream(value.getBytes(UTF_8));
          }

          @Override
          public String parse(InputStream bytes) {
            try {
              return new String(bytes.readAllBytes(), UTF_8);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        };
    return MethodDescriptor.newBuilder(text, text)
        .setFullMethodName(name)
        .setType(isStreamed ? MethodType.BIDI_STREAMING : MethodType.UNARY)
        .build();
  }
}
