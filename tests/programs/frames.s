# x86-64 functions with and without frames. Labels mark the addresses that tests put into stacks.
        .macro function name
        .globl \name
        .type \name, @function
\name:  .cfi_startproc
        .endm

        .macro end name
        ret
        .cfi_endproc
        .size \name, . - \name
        .endm

        .macro push_frame
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        .endm

        .macro framed name
        function \name
        push_frame
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
        .endm

        .text
        function _start
        .cfi_undefined %rip
        call __libc_start_call_main
in_start:
        end _start

        function __libc_start_call_main
        call *%rax
in_libc:
        end __libc_start_call_main

        framed main
        call outer
after_outer:
        call dispatcher
after_dispatcher:
        call *%rax
after_pointer:
        call exported@plt
after_exported:
        call jumper
after_jumper:
        call chooser
after_chooser:
        call user_of_bare
after_user_of_bare:
        call jumper_by_pointer
after_jumper_by_pointer:
        call frameless
after_frameless:
        end main

# These three make tail calls.
        function jumper
        jmp outer
        .cfi_endproc
        .size jumper, . - jumper

        function chooser
        jz outer
        jmp sibling
        .cfi_endproc
        .size chooser, . - chooser

        function jumper_by_pointer
        jmp *%rax
        .cfi_endproc
        .size jumper_by_pointer, . - jumper_by_pointer

        framed sibling
in_sibling:
        call frameless
        end sibling

# This one makes calls without a frame pointer, as code built with -fomit-frame-pointer does.
        function bare
        sub $8, %rsp
        .cfi_def_cfa_offset 16
        call sibling
after_sibling_in_bare:
        call frameless
after_frameless_in_bare:
        add $8, %rsp
        .cfi_def_cfa_offset 8
        end bare

        framed user_of_bare
        call bare
after_bare:
        end user_of_bare

        function outer
        push_frame
in_prologue:
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
in_body:
        call frameless
        call outer
after_recursion:
        pop %rbp
        .cfi_def_cfa %rsp, 8
in_epilogue:
        end outer

        framed dispatcher
        call *%rax
        end dispatcher

        function frameless
        nop
in_frameless:
        end frameless

        nop
        function restorer
in_trampoline:
        mov $15, %rax
        syscall
        end restorer

        .section .note.GNU-stack, "", @progbits
