!mod$ v1 sum:94c5e1de52e94f25
module checks
integer(4),private::failures
contains
subroutine expect(what,holds)
character(*,1),intent(in)::what
logical(4),intent(in)::holds
end
function wanted(name)
character(*,1),intent(in)::name
logical(4)::wanted
end
subroutine finish()
end
end
