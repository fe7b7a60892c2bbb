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
        end main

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
