package duppy.api.internal.support;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.function.IntConsumer;

/**
 * The one policy for a full stack: each call from a user's code asks for room before it changes
 * anything. So it fails whole or not at all, and no structure has to expect an overflow.
 *
 * <p>The JVM checks that a method's whole frame fits before it runs it, and does so for compiled
 * code too, which may fall back to that frame. So a call of an empty method with a large frame asks
 * for that much room, and costs a few stores.
 */
public final class FullStack {
  private static final IntConsumer LARGE_FRAME = withFrameOf(24 << 10);
  private static final IntConsumer MIDDLE_FRAME = withFrameOf(16 << 10);
  private static final IntConsumer SMALL_FRAME = withFrameOf(8 << 10);

  /** Longer than any method that the compiler inlines. */
  private static final int LENGTH = 400;

  private FullStack() {}

  /** For a call that begins work or a wait. */
  public static void requireRoom() {
    LARGE_FRAME.accept(0);
  }

  /** For one that wakes, cancels or gives back. It passes wherever the call that began it did. */
  public static void requireRoomToEnd() {
    MIDDLE_FRAME.accept(0);
  }

  /** For a step that those calls take too, after a change. It passes wherever they did. */
  public static void requireRoomToQueue() {
    SMALL_FRAME.accept(0);
  }

  private static IntConsumer withFrameOf(int bytes) {
    byte[] code =
        ClassFile.of()
            .build(
                ClassDesc.of(FullStack.class.getName() + "Frame"),
                type ->
                    type.withInterfaceSymbols(ClassDesc.of(IntConsumer.class.getName()))
                        .withMethodBody(
                            INIT_NAME,
                            MTD_void,
                            ClassFile.ACC_PUBLIC,
                            body ->
                                body.aload(0)
                                    .invokespecial(CD_Object, INIT_NAME, MTD_void)
                                    .return_())
                        .withMethodBody(
                            "accept",
                            MethodTypeDesc.of(CD_void, CD_int),
                            ClassFile.ACC_PUBLIC,
                            body -> writeBody(body, bytes / Long.BYTES)));
    try {
      return (IntConsumer)
          MethodHandles.lookup()
              .defineHiddenClass(code, true)
              .lookupClass()
              .getConstructor()
              .newInstance();
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError(impossible.getMessage(), impossible);
    }
  }

  /** The throw is never reached. It gives compiled code a point at which it may fall back. */
  private static void writeBody(CodeBuilder body, int locals) {
    for (int i = 0; i < LENGTH; i++) {
      body.nop();
    }
    body.iload(1)
        .ifThen(thrown -> thrown.iconst_0().istore(locals).aconst_null().athrow())
        .return_();
  }
}
