package dev.headrace.systemtests.differential;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.apache.kafka.common.protocol.ApiKeys;

/** Marks a static method that takes a {@link Script}. It is played against both brokers, once for each version. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Scenario {
    /**
     * The APIs whose version varies. The first decides the versions; the others follow as closely as they can. An API
     * that is not named is sent in its newest version.
     */
    ApiKeys[] value();

    int from() default 0;

    int to() default Short.MAX_VALUE;

    /** For a slow scenario whose outcome does not depend on the version. */
    boolean newestOnly() default false;

    /** For a scenario that changes the whole broker, and so must not overlap another. */
    boolean alone() default false;
}
