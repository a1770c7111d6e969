; The accesses of flag.h. C++ cannot say `unordered`.

define linkonce_odr zeroext i1 @ferry.flag.read(ptr %Flag) alwaysinline nounwind {
  %Byte = load atomic i8, ptr %Flag unordered, align 1
  %IsSet = trunc nuw i8 %Byte to i1
  ret i1 %IsSet
}

define linkonce_odr void @ferry.flag.raise(ptr %Flag) alwaysinline nounwind {
  store atomic i8 1, ptr %Flag unordered, align 1
  ret void
}
